import { CircleAlert, Moon, Play, PowerOff } from "lucide-react";
import { t } from "../i18n/index.ts";
import { Button } from "../ui/Button.tsx";
import { Empty } from "../ui/Notice.tsx";
import { useProject } from "./context.ts";
import { actionLabel, usePower } from "./power.ts";

/** Stands in a panel that needs the sandbox to run. */
export function NotReady() {
  const { sandbox } = useProject();
  const { state, operation, actions } = sandbox;
  const power = usePower();
  if (operation) return <Empty title={`${t(`operation.${operation.kind}`)}…`} />;
  if (actions.length === 0) return <Empty title={`${t(`state.${state}`)}…`} />;
  if (state === "failed") {
    return <Empty icon={CircleAlert} title={t("idle.failed")} text={t("idle.failed.text")} />;
  }
  const idle = state === "paused" ? "idle.paused" : "idle.off";
  return (
    <Empty icon={state === "paused" ? Moon : PowerOff} title={t(idle)} text={t(`${idle}.text`)}>
      <Button icon={Play} onClick={() => power.mutate("start")}>
        {actionLabel("start", sandbox)}
      </Button>
    </Empty>
  );
}

/** Floats over what a pause has frozen, which stays in view. */
export function PausedPill() {
  const { sandbox } = useProject();
  const power = usePower();
  if (sandbox.state !== "paused") return null;
  return (
    <div className="row pill">
      <Moon />
      <span className="clip">{t("idle.paused")}</span>
      <Button onClick={() => power.mutate("start")}>{t("power.resume")}</Button>
    </div>
  );
}
