import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { Badge, type Tone } from "../ui/Notice.tsx";

export type Job = Schemas["Job"];

const ENDINGS: Partial<Record<Job["state"], Tone>> = {
  succeeded: "good",
  failed: "bad",
  cancelled: "none",
};

export const hasEnded = ({ state }: Job) => state in ENDINGS;

export function JobBadge({ job: { state } }: { job: Job }) {
  return <Badge tone={ENDINGS[state] ?? "warn"}>{t(`job.${state}`)}</Badge>;
}
