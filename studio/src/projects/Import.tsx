// A project from the user's own files, or from a repository.

import { FileArchive, FolderOpen } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, asBody, data } from "../api/client.ts";
import { Address } from "../git/Address.tsx";
import { t } from "../i18n/index.ts";
import { pickFiles } from "../lib/transfer.ts";
import { Button } from "../ui/Button.tsx";
import { Ask } from "../ui/Dialog.tsx";
import { Input, type Values } from "../ui/Form.tsx";
import { folderSource, nameFrom, type Source, zipSource } from "./sources.ts";

export function Import({ onClose }: { onClose(): void }) {
  const [, navigate] = useLocation();
  const [source, setSource] = useState<Source>();
  const [url, setUrl] = useState("");
  const suggested =
    source?.name ?? nameFrom(url.split(/[?#]/)[0]?.match(/[^/:@]+(?=\/*$)/)?.[0] ?? "");
  const create = async (values: Values) => {
    const name = values("name").trim() || suggested;
    const body = { project: { name }, remote: { url, token: values("token") } };
    const project = await data(
      source
        ? api.POST("/api/v1/imports/zip", {
            params: { query: { name } },
            ...asBody(await source.zip()),
          })
        : api.POST("/api/v1/imports/git", { body }),
    );
    navigate(`/projects/${project.id}`);
  };
  // The latest choice is the one that counts.
  const choose = (files: Source | undefined, address = "") => {
    setSource(files);
    setUrl(address);
  };
  const pickZip = () => pickFiles({ accept: ".zip" }, ([zip]) => zip && choose(zipSource(zip)));
  const pickFolder = () =>
    pickFiles({ webkitdirectory: true }, (files) => files[0] && choose(folderSource(files)));
  return (
    <Ask
      title={t("import.title")}
      text={t("import.text")}
      verb={t("import")}
      disabled={!source && !url}
      action={create}
      onClose={onClose}
    >
      <div className="row">
        <Button icon={FolderOpen} onClick={pickFolder}>
          {t("import.folder")}
        </Button>
        <Button icon={FileArchive} onClick={pickZip}>
          {t("import.zip")}
        </Button>
        <code className="clip">{source?.title}</code>
      </div>
      <Address label={t("import.repository")} url={url} onChange={(it) => choose(undefined, it)} />
      <Input name="name" label={t("name")} placeholder={suggested} />
    </Ask>
  );
}
