// What the model has said and done in a turn, and what it is doing.

import { t } from "../i18n/index.ts";
import { Spinner } from "../ui/Button.tsx";
import { Call } from "./Call.tsx";
import type { Turn } from "./conversation.ts";
import { Prose } from "./Prose.tsx";

export function Steps({ turn: { steps, activity } }: { turn: Turn }) {
  const pending = steps.at(-1)?.calls.find((call) => !call.outcome);
  const running = activity === "working" ? pending : undefined;
  return (
    <>
      {steps.map(({ text, calls }, index) => (
        <div key={index} className="step">
          {text && <Prose text={text} />}
          {calls.map((call, index) => (
            <Call key={index} call={call} isRunning={call === running} />
          ))}
        </div>
      ))}
      {activity && !running && (
        <p className="row muted">
          <Spinner />
          {t(`chat.${activity}`)}
        </p>
      )}
    </>
  );
}
