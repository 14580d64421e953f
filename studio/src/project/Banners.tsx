// What the user must know before anything else, above the panels.

import { RotateCw } from "lucide-react";
import type { Code, Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { say } from "../i18n/server.ts";
import { Button } from "../ui/Button.tsx";
import { Notice } from "../ui/Notice.tsx";
import { useProject } from "./context.ts";
import { actionLabel, usePower } from "./power.ts";

const NAMED_REASONS = [
  "out_of_memory",
  "unexpected_stop",
  "start_timeout",
  "region_full",
  "restore_failed",
] as const;

export function reasonTitle(reason: Code): string {
  return t(`reason.${NAMED_REASONS.find((named) => named === reason) ?? "else"}`);
}

export function Banners({ isCutOff }: { isCutOff: boolean }) {
  const { failure } = useProject().sandbox;
  return (
    <>
      {isCutOff && <Notice tone="warn">{t("cutOff")}</Notice>}
      {failure && <Failure {...failure} />}
    </>
  );
}

function Failure({ reason, message }: Schemas["Failure"]) {
  const { sandbox } = useProject();
  const power = usePower();
  // A paused sandbox that found the region full still has processes, which a restart would end.
  const action = sandbox.state === "paused" ? "start" : "restart";
  const button = (
    <Button icon={RotateCw} busy={power.isPending} onClick={() => power.mutate(action)}>
      {actionLabel(action, sandbox)}
    </Button>
  );
  return (
    <Notice tone="bad" title={reasonTitle(reason)} actions={button}>
      {say(reason, message)}
    </Notice>
  );
}
