// What the user must know before anything else, above the panels.

import { RotateCw, X } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useMay } from "../account/me.tsx";
import type { Code, Schemas } from "../api/types.ts";
import { FixButton } from "../chat/FixButton.tsx";
import { moment } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { say, translate } from "../i18n/server.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { Notice } from "../ui/Notice.tsx";
import { useProject } from "./context.ts";
import { actionLabel, usePower } from "./power.ts";
import { Recovery } from "./Recovery.tsx";

const NAMED_REASONS = [
  "out_of_memory",
  "unexpected_stop",
  "start_timeout",
  "region_full",
  "quota_exceeded",
  "restore_failed",
] as const;

export function reasonTitle(reason: Code): string {
  return t(`reason.${NAMED_REASONS.find((named) => named === reason) ?? "else"}`);
}

export function Banners({ isCutOff }: { isCutOff: boolean }) {
  const { sandbox, lifetime } = useProject();
  const { failure, warnings } = sandbox;
  const isDoomed = lifetime?.then === "remove" && !["paused", "off"].includes(sandbox.state);
  return (
    <>
      {isCutOff && <Notice tone="warn">{t("cutOff")}</Notice>}
      {isDoomed && (
        <Notice tone="warn">{t("lifetime.remove", { at: moment(lifetime.ends_at) })}</Notice>
      )}
      {failure && <Failure {...failure} />}
      {warnings.map((warning) => (
        <Warning key={warning.kind} {...warning} />
      ))}
    </>
  );
}

function Failure({ reason, message }: Schemas["Failure"]) {
  const { sandbox } = useProject();
  const power = usePower();
  // A paused sandbox that found no place still has processes, which a restart would end.
  const action = sandbox.state === "paused" ? "start" : "restart";
  const mayAct = useMay("editor") || action === "start";
  const buttons = (
    <>
      {reason === "quota_exceeded" && (
        <Link className="button" href="/team">
          {t("quota.see")}
        </Link>
      )}
      {mayAct && reason === "restore_failed" && <Recovery />}
      {mayAct && (
        <Button icon={RotateCw} busy={power.isPending} onClick={() => power.mutate(action)}>
          {actionLabel(action, sandbox)}
        </Button>
      )}
    </>
  );
  return (
    <Notice tone="bad" title={reasonTitle(reason)} actions={buttons}>
      {say(reason, message)}
    </Notice>
  );
}

function Warning({ kind, message }: Schemas["Warning"]) {
  const [isRead, setRead] = useState(false);
  const words = translate(message) ?? t(`warning.${kind}`);
  const actions = (
    <>
      {["setup_failed", "install_failed"].includes(kind) && <FixButton error={words} />}
      <IconButton icon={X} label={t("close")} onClick={() => setRead(true)} />
    </>
  );
  return (
    !isRead && (
      <Notice tone="warn" actions={actions}>
        {words}
      </Notice>
    )
  );
}
