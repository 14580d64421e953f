// The code as a zip, with a look at what that leaves out.

import { useQuery } from "@tanstack/react-query";
import { ForEditors } from "../account/me.tsx";
import { api, data, inProject } from "../api/client.ts";
import { size } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { download } from "../lib/transfer.ts";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Refusal } from "../ui/Form.tsx";
import { useProject } from "./context.ts";

export function DownloadCode({ onClose }: { onClose(): void }) {
  const { id } = useProject();
  const { data: code, error } = useQuery({
    queryKey: ["download", id],
    queryFn: () => data(api.GET("/api/v1/projects/{project}/download/summary", inProject(id))),
    gcTime: 0,
  });
  const save = (route: string) => () => {
    download(`/api/v1/projects/${id}/${route}`);
    onClose();
  };
  const text = code && t("download.holds", { count: code.files, size: size(code.bytes) });
  return (
    <Dialog title={t("download.code")} text={text ?? t("loading")} onClose={onClose}>
      <Refusal error={error} />
      {!!code?.left_out.length && (
        <div className="field">
          <h3>{t("download.leftOut")}</h3>
          <ul className="paths">
            {code.left_out.map(({ path, reason }) => (
              <li key={path} className="row">
                <code className="clip grow">{path}</code>
                <span className="muted">{t(`omission.${reason}`)}</span>
              </li>
            ))}
            {code.unlisted > 0 && <li className="muted">{t("more", { count: code.unlisted })}</li>}
          </ul>
        </div>
      )}
      <div className="actions">
        <ForEditors>
          <Button onClick={save("archive")}>{t("archive.download")}</Button>
        </ForEditors>
        <Button look="primary" onClick={save("download")}>
          {t("download")}
        </Button>
      </div>
    </Dialog>
  );
}
