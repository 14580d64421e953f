import "./chat.css";
import { useMutation } from "@tanstack/react-query";
import { Eraser, Plug, Sparkles } from "lucide-react";
import { useState } from "react";
import { useMay } from "../account/me.tsx";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { Ask } from "../ui/Dialog.tsx";
import { Empty } from "../ui/Notice.tsx";
import { useVersions } from "../versions/records.ts";
import { Composer } from "./Composer.tsx";
import { useConversation } from "./conversation.ts";
import { useFreshPreview } from "./freshness.ts";
import { ModelDialog } from "./ModelDialog.tsx";
import { useModel } from "./model.ts";
import { TurnView } from "./TurnView.tsx";

export default function ChatPanel() {
  const { id } = useProject();
  const { turns, showEarlier, clear } = useConversation(id);
  const earlier = useMutation({ mutationFn: showEarlier });
  const choice = useModel();
  const [dialog, setDialog] = useState<"model" | "clear">();
  const close = () => setDialog(undefined);
  const latest = turns?.at(-1);
  const isBusy = latest?.state === "running";
  useFreshPreview(latest);
  // Each turn's Undo needs to know the current version, which only a turn's end moves here.
  useVersions(!!latest && !isBusy);
  const [mayEdit, isOperator] = [useMay("editor"), useMay("operator")];
  const connect = isOperator && (
    <Button look="primary" icon={Plug} onClick={() => setDialog("model")}>
      {t("model.connect")}
    </Button>
  );
  return (
    <>
      <div className="toolbar chat-bar">
        <h2 className="grow">{t("panel.chat")}</h2>
        {choice?.model && !isOperator && <span className="muted clip">{choice.model.name}</span>}
        {choice?.model && isOperator && (
          <Button look="quiet" title={t("model")} onClick={() => setDialog("model")}>
            <span className="clip">{choice.model.name}</span>
          </Button>
        )}
        {latest && !isBusy && mayEdit && (
          <IconButton icon={Eraser} label={t("chat.clear")} onClick={() => setDialog("clear")} />
        )}
      </div>
      {latest ? (
        // Reversed, so that the browser keeps it scrolled to its end as it grows.
        <div className="scroll conversation">
          <div>
            {turns?.[0]?.number !== 1 && (
              <Button look="quiet" busy={earlier.isPending} onClick={() => earlier.mutate()}>
                {t("chat.earlier")}
              </Button>
            )}
            {turns?.map((turn) => (
              <TurnView
                key={turn.created_at}
                turn={turn}
                isLast={turn === latest}
                isBusy={isBusy}
              />
            ))}
          </div>
        </div>
      ) : turns && !mayEdit ? (
        <Empty icon={Sparkles} title={t("chat.unused")} />
      ) : choice?.model === null ? (
        <Empty
          icon={Plug}
          title={t("model.none")}
          text={t(isOperator ? "model.none.text" : "model.none.ask")}
        >
          {connect}
        </Empty>
      ) : turns && choice ? (
        <Empty icon={Sparkles} title={t("chat.empty")} text={t("chat.empty.text")} />
      ) : (
        <div className="grow" />
      )}
      {choice?.model ? mayEdit && <Composer isBusy={isBusy} /> : latest && choice && connect}
      {dialog === "model" && choice && <ModelDialog {...choice} onClose={close} />}
      {dialog === "clear" && (
        <Ask
          title={t("chat.clear")}
          text={t("chat.clear.text")}
          verb={t("chat.clear.verb")}
          danger
          action={clear}
          onClose={close}
        />
      )}
    </>
  );
}
