import { Sparkles } from "lucide-react";
import { useLocation } from "wouter";
import { useMay } from "../account/me.tsx";
import { t } from "../i18n/index.ts";
import { isWide } from "../lib/media.ts";
import { useProject } from "../project/context.ts";
import { Button } from "../ui/Button.tsx";
import { useModel } from "./model.ts";
import { isChatOpen, useSend } from "./sending.ts";

/** Hands an error to the assistant, if there is a model. */
export function FixButton({ error }: { error: string }) {
  const { id } = useProject();
  const [, navigate] = useLocation();
  const sending = useSend();
  const onSuccess = () => (isWide.get() ? isChatOpen.set(true) : navigate(`/projects/${id}/chat`));
  const fix = () => sending.mutate({ text: `${t("chat.fix.request")}\n\n${error}` }, { onSuccess });
  const mayEdit = useMay("editor");
  return (
    useModel()?.model &&
    mayEdit && (
      <Button icon={Sparkles} busy={sending.isPending} onClick={fix}>
        {t("chat.fix")}
      </Button>
    )
  );
}
