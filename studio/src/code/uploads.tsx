// Sends files, and asks before it replaces any.

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { refresh } from "../api/cache.ts";
import { hasCode } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { Spinner } from "../ui/Button.tsx";
import { Ask } from "../ui/Dialog.tsx";
import { toast } from "../ui/Toasts.tsx";
import type { Upload } from "./dropped.ts";
import { type Replacing, write } from "./files.ts";

/** Leaves some of the browser's six connections for everything else. */
const AT_ONCE = 3;

export function useUploads() {
  const { id } = useProject();
  const [left, setLeft] = useState(0);
  const [clashes, setClashes] = useState<Upload[]>([]);

  async function send(uploads: Upload[], replacing: Replacing): Promise<void> {
    const waiting = [...uploads];
    const [refused, errors]: [Upload[], unknown[]] = [[], []];
    setLeft((left) => left + uploads.length);
    const work = async () => {
      for (let next = waiting.pop(); next; next = waiting.pop()) {
        try {
          if (errors.length === 0) await write(id, next.path, next.file, replacing);
        } catch (error) {
          if (hasCode(error, "precondition_failed")) refused.push(next);
          else errors.push(error);
        }
        setLeft((left) => left - 1);
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    refresh("files", id, "folder");
    setClashes((earlier) => [...earlier, ...refused]);
    if (errors.length > 0) throw errors[0];
    const count = uploads.length - refused.length;
    if (count > 0) toast(t("upload.done", { count }));
  }

  const sending = useMutation({
    mutationFn: async (uploads: Upload[] | Promise<Upload[]>) => send(await uploads, "nothing"),
  });
  const status = (
    <>
      {left > 0 && (
        <output className="row status muted">
          <Spinner />
          {t("upload.left", { count: left })}
        </output>
      )}
      {clashes.length > 0 && (
        <Ask
          title={t("upload.clash", { count: clashes.length })}
          text={t("upload.clash.text")}
          verb={t("upload.replace")}
          danger
          action={() => send(clashes, "anything")}
          onClose={() => setClashes([])}
        >
          <ul className="mono">
            {clashes.slice(0, 8).map(({ path }) => (
              <li key={path}>{path}</li>
            ))}
            {clashes.length > 8 && <li>…</li>}
          </ul>
        </Ask>
      )}
    </>
  );
  return { upload: sending.mutate, status };
}
