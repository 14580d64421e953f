import { memo } from "react";
import { ForEditors, useMay } from "../account/me.tsx";
import { t } from "../i18n/index.ts";
import { say } from "../i18n/server.ts";
import { useProject } from "../project/context.ts";
import { Button } from "../ui/Button.tsx";
import { Notice } from "../ui/Notice.tsx";
import { Changes } from "./Changes.tsx";
import type { Turn } from "./conversation.ts";
import { SecretForm } from "./SecretForm.tsx";
import { Steps } from "./Steps.tsx";
import { useSend } from "./sending.ts";

interface Props {
  turn: Turn;
  isLast: boolean;
  /** Some turn is running. */
  isBusy: boolean;
}

export const TurnView = memo(({ turn, isLast, isBusy }: Props) => {
  const { id } = useProject();
  const images = Array.from(
    { length: turn.images },
    // The time keeps apart the turns of a conversation that has been cleared.
    (_, index) =>
      `/api/v1/projects/${id}/messages/${turn.number}/images/${index}?${turn.created_at}`,
  );
  return (
    <article className="turn" aria-busy={turn.state === "running"}>
      <div className="said">
        {images.length > 0 && (
          <div className="row pictures">
            {images.map((source) => (
              <img key={source} src={source} alt={t("chat.image")} loading="lazy" />
            ))}
          </div>
        )}
        {turn.text}
      </div>
      <Steps turn={turn} />
      <ForEditors>
        {isLast && !isBusy && turn.secrets.length > 0 && <Secrets turn={turn} />}
      </ForEditors>
      <Ending turn={turn} isLast={isLast} />
      {turn.state !== "running" && <Changes turn={turn} isLast={isLast} isBusy={isBusy} />}
    </article>
  );
});

function Secrets({ turn }: { turn: Turn }) {
  const sending = useSend();
  const give = (env: Record<string, string>) => {
    const names = Object.keys(env).join(", ");
    sending.mutate({
      text: t(names ? "chat.secret.given" : "chat.secret.withheld", { names }),
      env,
    });
  };
  return <SecretForm secrets={turn.secrets} isBusy={sending.isPending} onGive={give} />;
}

function Ending({ turn: { state, failure }, isLast }: Omit<Props, "isBusy">) {
  const sending = useSend();
  const mayEdit = useMay("editor");
  if (state === "running" || state === "done") return null;
  const goOn = isLast && mayEdit && (
    <Button busy={sending.isPending} onClick={() => sending.mutate({ text: t("chat.continue") })}>
      {t("chat.continue")}
    </Button>
  );
  return (
    <Notice tone={failure ? "warn" : "none"} actions={goOn}>
      {failure ? say(failure.reason, failure.message) : t(`chat.${state}`)}
    </Notice>
  );
}
