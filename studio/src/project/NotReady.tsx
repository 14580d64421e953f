import { CircleAlert, Moon, Play, PowerOff } from "lucide-react";
import { Link } from "wouter";
import { t } from "../i18n/index.ts";
import { Button } from "../ui/Button.tsx";
import { Empty } from "../ui/Notice.tsx";
import { useProject } from "./context.ts";
import { describe } from "./Progress.tsx";
import { actionLabel, usePower } from "./power.ts";

/** Stands in a panel that needs the sandbox to run. */
export function NotReady() {
  const { id, sandbox } = useProject();
  const { state, operation, actions } = sandbox;
  const power = usePower();
  if (operation) {
    const isLogged = operation.kind === "installing" || operation.kind === "setting_up";
    return (
      <Empty title={describe(operation)} text={t(`operation.${operation.kind}.text`)}>
        {isLogged && (
          <Link className="button" href={`/projects/${id}/logs`}>
            {t("preview.see.logs")}
          </Link>
        )}
      </Empty>
    );
  }
  if (actions.length === 0) return <Empty title={`${t(`state.${state}`)}…`} />;
  if (state === "failed") {
    return <Empty icon={CircleAlert} title={t("idle.failed")} text={t("idle.failed.text")} />;
  }
  const idle = state === "paused" ? "idle.paused" : sandbox.archived ? "idle.archived" : "idle.off";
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
