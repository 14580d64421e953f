import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { Badge, type Tone } from "../ui/Notice.tsx";

export const TONES: Record<Schemas["State"], Tone> = {
  not_started: "none",
  starting: "warn",
  waking: "warn",
  running: "good",
  pausing: "warn",
  paused: "rest",
  failed: "bad",
  off: "none",
};

export function StateBadge({ state }: { state: Schemas["State"] }) {
  return <Badge tone={TONES[state]}>{t(`state.${state}`)}</Badge>;
}
