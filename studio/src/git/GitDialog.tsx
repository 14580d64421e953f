import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { inForm, refresh } from "../api/cache.ts";
import { api, inProject } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { Button } from "../ui/Button.tsx";
import { Copy } from "../ui/Copy.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Form, Refusal, type Values } from "../ui/Form.tsx";
import { Address } from "./Address.tsx";
import { GIT, type Remote, useRemote } from "./records.ts";
import { Work } from "./Work.tsx";

export function GitDialog({ onClose }: { onClose(): void }) {
  const { id } = useProject();
  const remote = useRemote();
  const [isChanging, setChanging] = useState(false);
  const disconnecting = useMutation({
    mutationFn: () => api.DELETE(`${GIT}/remote`, inProject(id)),
    onSettled: () => refresh("git", id),
  });
  if (remote === undefined) return null;
  if (!remote || isChanging) {
    return (
      <Dialog title={t("git.connect")} text={t("git.connect.text")} onClose={onClose}>
        <Connect remote={remote} onDone={() => setChanging(false)} />
      </Dialog>
    );
  }
  const key = remote.public_key;
  return (
    <Dialog title={t("git")} text={remote.url} onClose={onClose}>
      {key && (
        <div className="field">
          <Copy label={t("git.key")} text={key} />
          <p>{t("git.key.text")}</p>
        </div>
      )}
      <Work>
        <Button look="quiet" onClick={() => setChanging(true)}>
          {t("git.change")}
        </Button>
        <Button look="quiet" busy={disconnecting.isPending} onClick={() => disconnecting.mutate()}>
          {t("git.disconnect")}
        </Button>
      </Work>
    </Dialog>
  );
}

function Connect({ remote, onDone }: { remote: Remote | null; onDone(): void }) {
  const { id } = useProject();
  const connecting = useMutation({
    async mutationFn(values: Values) {
      const body = { url: values("url"), token: values("token") };
      await api.PUT(`${GIT}/remote`, { ...inProject(id), body });
      await refresh("git", id);
      onDone();
    },
    meta: inForm,
  });
  const [url, setUrl] = useState(remote?.url ?? "");
  return (
    <Form onSubmit={(values) => connecting.mutate(values)}>
      <Address label={t("git.address")} url={url} onChange={setUrl} />
      <Refusal error={connecting.error} />
      <div className="actions">
        <Button type="submit" look="primary" busy={connecting.isPending}>
          {t("git.connect.verb")}
        </Button>
      </div>
    </Form>
  );
}
