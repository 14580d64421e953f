// The dialogs that make, move and remove files.

import { refresh } from "../api/cache.ts";
import { api, inProject } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { Ask } from "../ui/Dialog.tsx";
import { Input, type Values } from "../ui/Form.tsx";
import { useDesk } from "./desk.ts";
import { FILE, write } from "./files.ts";
import { nameOf, tidy } from "./paths.ts";

export interface Chore {
  kind: "create" | "rename" | "remove" | "discard";
  path: string;
}

export function ChoreDialog({ kind, path, onClose }: Chore & { onClose(): void }) {
  const { id } = useProject();
  const desk = useDesk();
  const actions = {
    async create(typed: string) {
      await write(id, typed, new Blob(), "nothing");
      desk.open(typed);
    },
    async rename(to: string) {
      const options = { ...inProject(id), body: { from: path, to } };
      if (to !== path) await api.POST("/api/v1/projects/{project}/move", options);
      desk.followMove(path, to);
    },
    async remove() {
      await api.DELETE(FILE, { params: { path: { project: id, path } } });
      desk.close(path);
    },
    discard: async () => desk.close(path),
  };
  const run = async (values: Values) => {
    const typed = tidy(values("path"));
    if (asksForPath && !typed) return;
    await actions[kind](typed);
    // Not every folder is watched.
    refresh("files", id, "folder");
  };
  const asksForPath = kind === "create" || kind === "rename";
  return (
    <Ask
      title={t(`file.${kind}`, { name: nameOf(path) })}
      text={t(`file.${kind}.text`)}
      verb={t(`file.${kind}.verb`)}
      danger={!asksForPath}
      action={run}
      onClose={onClose}
    >
      {asksForPath && (
        <Input
          mono
          name="path"
          label={t("path")}
          defaultValue={kind === "create" && path ? `${path}/` : path}
        />
      )}
    </Ask>
  );
}
