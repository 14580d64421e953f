// Under a turn that has ended: what it changed, the way back, and what it cost.

import { FileDiff, Redo2, Undo2 } from "lucide-react";
import { useState } from "react";
import { useMay } from "../account/me.tsx";
import { number } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Notice } from "../ui/Notice.tsx";
import { Diff } from "../versions/Diff.tsx";
import { useRestore, useVersions } from "../versions/records.ts";
import type { Turn } from "./conversation.ts";

interface Props {
  turn: Turn;
  isLast: boolean;
  isBusy: boolean;
}

export function Changes({ turn: { before, after, tokens, text, steps }, isLast, isBusy }: Props) {
  const { id } = useProject();
  const [isShown, setShown] = useState(false);
  const restoring = useRestore();
  const current = useVersions(false).data?.items.find((version) => version.current)?.id;
  const mayHaveChanged = after ? after !== before : steps.some((step) => step.calls.length > 0);
  const forward = current === before ? (restoring.data?.previous.id ?? after) : undefined;
  const mayEdit = useMay("editor");
  const target = mayEdit && mayHaveChanged && !isBusy && (forward ?? before);
  const kept = restoring.data?.kept ?? [];
  const spent = tokens.input + tokens.output;
  return (
    <>
      {kept.length > 0 && (
        <Notice tone="warn">{t("version.kept", { paths: kept.join(", ") })}</Notice>
      )}
      <footer className="row">
        {mayHaveChanged && after && (
          <Button look="quiet" icon={FileDiff} onClick={() => setShown(true)}>
            {t("chat.changes")}
          </Button>
        )}
        {target && (
          <Button
            look="quiet"
            icon={forward ? Redo2 : Undo2}
            busy={restoring.isPending}
            onClick={() => restoring.mutate(target)}
          >
            {t(forward ? "chat.redo" : isLast ? "chat.undo" : "chat.undo.earlier")}
          </Button>
        )}
        {spent > 0 && (
          <span className="muted">
            {t("chat.tokens", { amount: number(spent, { notation: "compact" }) })}
          </span>
        )}
      </footer>
      {isShown && after && (
        <Dialog
          title={t("chat.changes.title")}
          text={text.slice(0, 200)}
          onClose={() => setShown(false)}
        >
          <Diff project={id} from={before} to={after} />
        </Dialog>
      )}
    </>
  );
}
