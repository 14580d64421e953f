import { memo } from "react";
import { t } from "../i18n/index.ts";
import { say } from "../i18n/server.ts";
import { useProject } from "../project/context.ts";
import { Button, Spinner } from "../ui/Button.tsx";
import { Notice } from "../ui/Notice.tsx";
import { Call } from "./Call.tsx";
import { Changes } from "./Changes.tsx";
import type { Turn } from "./conversation.ts";
import { Prose } from "./Prose.tsx";
import { SecretForm } from "./SecretForm.tsx";
import { useSend } from "./sending.ts";

interface Props {
  turn: Turn;
  isLast: boolean;
  /** Some turn is running. */
  isBusy: boolean;
}

export const TurnView = memo(({ turn, isLast, isBusy }: Props) => {
  const { id } = useProject();
  const pending = turn.steps.at(-1)?.calls.find((call) => !call.outcome);
  const running = turn.activity === "working" ? pending : undefined;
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
      {turn.steps.map(({ text, calls }, index) => (
        <div key={index} className="step">
          {text && <Prose text={text} />}
          {calls.map((call, index) => (
            <Call key={index} call={call} isRunning={call === running} />
          ))}
        </div>
      ))}
      {turn.activity && !running && (
        <p className="row muted">
          <Spinner />
          {t(`chat.${turn.activity}`)}
        </p>
      )}
      {isLast && !isBusy && turn.secrets.length > 0 && <SecretForm secrets={turn.secrets} />}
      <Ending turn={turn} isLast={isLast} />
      {turn.state !== "running" && <Changes turn={turn} isLast={isLast} isBusy={isBusy} />}
    </article>
  );
});

function Ending({ turn: { state, failure }, isLast }: Omit<Props, "isBusy">) {
  const sending = useSend();
  if (state === "running" || state === "done") return null;
  const goOn = isLast && (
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
