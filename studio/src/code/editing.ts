// One open file: its text, its draft, and saving without overwriting what was never seen.

import { useMutation, useQuery } from "@tanstack/react-query";
import { useMay } from "../account/me.tsx";
import { cache } from "../api/cache.ts";
import { hasCode } from "../api/client.ts";
import { useProject } from "../project/context.ts";
import { type Content, encode } from "./content.ts";
import { useDesk } from "./desk.ts";
import { fileQuery, write } from "./files.ts";

const textOf = (content?: Content) => (content?.kind === "text" ? content.text : null);

export function useEditing(path: string) {
  const project = useProject();
  const desk = useDesk();
  const query = fileQuery(project, path);
  const { data: content, error } = useQuery(query);
  const isReadOnly = !useMay("editor");
  // A draft from when a viewer was an editor is kept for when they are one again.
  const draft = isReadOnly ? undefined : desk.draftOf(path);

  async function writeOver(known: Content | undefined, text: string): Promise<void> {
    const old = known?.kind === "text" ? known : undefined;
    const isCrlf = old?.isCrlf ?? false;
    const replacing = old ?? (known && known.kind !== "missing" ? "anything" : "nothing");
    const etag = await write(project.id, path, encode(text, isCrlf), replacing);
    cache.setQueryData(query.queryKey, { kind: "text", text, isCrlf, etag });
    // Typing may have gone on meanwhile.
    const typed = desk.draftOf(path)?.text ?? text;
    desk.setDraft(path, typed === text ? undefined : { text: typed, base: text });
    cache.invalidateQueries({ queryKey: query.queryKey });
  }

  const saving = useMutation({
    async mutationFn(text: string) {
      try {
        await writeOver(content, text);
      } catch (error) {
        if (!hasCode(error, "precondition_failed")) throw error;
        // A restore, for one, gives the same text a new version. Any other text is a conflict.
        const now = await cache.fetchQuery(query);
        if (textOf(now) === desk.draftOf(path)?.base) await writeOver(now, text);
      }
    },
  });

  const hasMoved = !!draft && !!content && textOf(content) !== draft.base;
  return {
    content,
    error,
    isReadOnly,
    text: draft?.text ?? textOf(content),
    isDirty: !!draft,
    isSaving: saving.isPending,
    isInConflict: hasMoved && !saving.isPending,

    edit(text: string) {
      const base = desk.draftOf(path)?.base ?? textOf(content) ?? "";
      const isAsOnDisk = text === textOf(content) && !saving.isPending;
      desk.setDraft(path, isAsOnDisk ? undefined : { text, base });
    },
    save() {
      const latest = desk.draftOf(path);
      if (latest && !isReadOnly && !hasMoved && !saving.isPending) saving.mutate(latest.text);
    },
    overwrite: () => draft && saving.mutate(draft.text),
    discard: () => desk.setDraft(path),
  };
}
