// A project from the user's own files.

import { FileArchive, FolderOpen } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, asBody, data } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { pickFiles } from "../lib/transfer.ts";
import { Button } from "../ui/Button.tsx";
import { Ask } from "../ui/Dialog.tsx";
import { Input, type Values } from "../ui/Form.tsx";
import { folderSource, type Source, zipSource } from "./sources.ts";

export function Import({ onClose }: { onClose(): void }) {
  const [, navigate] = useLocation();
  const [source, setSource] = useState<Source>();
  const create = async (values: Values) => {
    if (!source) return;
    const params = { query: { name: values("name").trim() || source.name } };
    const request = { params, ...asBody(await source.zip()) };
    const project = await data(api.POST("/api/v1/imports/zip", request));
    navigate(`/projects/${project.id}`);
  };
  const pickZip = () => pickFiles({ accept: ".zip" }, ([zip]) => zip && setSource(zipSource(zip)));
  const pickFolder = () =>
    pickFiles({ webkitdirectory: true }, (files) => files[0] && setSource(folderSource(files)));
  return (
    <Ask
      title={t("import.title")}
      text={t("import.text")}
      verb={t("import")}
      disabled={!source}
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
      <Input name="name" label={t("name")} placeholder={source?.name} />
    </Ask>
  );
}
