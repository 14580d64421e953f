// What differs between two versions, file by file.

import "./diff.css";
import { useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { api, data } from "../api/client.ts";
import type { Schemas } from "../api/types.ts";
import { number } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { Spinner } from "../ui/Button.tsx";
import { Refusal } from "../ui/Form.tsx";
import { rowsOf } from "./patch.ts";
import { VERSIONS } from "./records.ts";

/** Files begin folded once this much is on show, or if they are long by themselves. */
const [OPEN_IN_ALL, OPEN_EACH] = [40_000, 12_000];

interface Props {
  project: string;
  /** By default, the version before `to`. */
  from?: string | null;
  to: string;
}

export function Diff({ project, from, to }: Props) {
  const params = { path: { project, version: to }, query: from ? { from } : {} };
  const { data: diff, error } = useQuery({
    queryKey: ["diff", project, from, to],
    queryFn: () => data(api.GET(`${VERSIONS}/{version}/diff`, { params })),
    staleTime: Number.POSITIVE_INFINITY,
  });
  let shown = 0;
  return (
    <div className="diff">
      {!diff && !error && (
        <p className="row muted">
          <Spinner />
          {t("loading")}
        </p>
      )}
      <Refusal error={error} />
      {diff?.files.length === 0 && <p className="muted">{t("diff.none")}</p>}
      {diff?.files.map((file) => {
        const isOpen = file.patch.length < OPEN_EACH && shown < OPEN_IN_ALL;
        // Even a file with no lines takes room.
        if (isOpen) shown += file.patch.length + 500;
        return <File key={`${from} ${to} ${file.path}`} file={file} isOpenAtFirst={isOpen} />;
      })}
      {!!diff?.unlisted && <p className="muted">{t("diff.unlisted", { count: diff.unlisted })}</p>}
    </div>
  );
}

function File({ file, isOpenAtFirst }: { file: Schemas["FileDiff"]; isOpenAtFirst: boolean }) {
  const [isOpen, setOpen] = useState(isOpenAtFirst);
  const { path, status, added_lines, removed_lines, patch } = file;
  const note = noteOn(file);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="row">
        <ChevronRight />
        <code className="clip grow" title={path}>
          {path}
        </code>
        {status !== "modified" && <span className="muted">{t(`diff.${status}`)}</span>}
        {added_lines > 0 && <code data-tone="good">+{number(added_lines)}</code>}
        {removed_lines > 0 && <code data-tone="bad">−{number(removed_lines)}</code>}
      </summary>
      {isOpen && patch && <Lines patch={patch} />}
      {note && <p className="muted">{note}</p>}
    </details>
  );
}

function noteOn({ binary, truncated, kinds, patch }: Schemas["FileDiff"]): string | undefined {
  const kind = kinds?.[1];
  if (truncated) return t("diff.truncated");
  if (kind) return t(`diff.now.${kind}`);
  if (binary) return t("diff.binary");
  return patch ? undefined : t("diff.empty");
}

const TAGS = { same: "div", gap: "div", added: "ins", removed: "del" } as const;

function Lines({ patch }: { patch: string }) {
  return (
    <div className="lines mono">
      {rowsOf(patch).map(({ kind, number, text }, index) => {
        const Tag = TAGS[kind];
        return (
          <Tag key={index} className={kind} data-number={number}>
            <span>{text}</span>
          </Tag>
        );
      })}
    </div>
  );
}
