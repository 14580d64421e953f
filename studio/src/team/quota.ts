import type { Schemas } from "../api/types.ts";
import { decimal, hours, MB, size } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import type { Measure } from "../usage/Gauge.tsx";

const FORMATS = {
  running: decimal,
  disk_mb: (mb: number) => size(mb * MB),
  monthly_hours: hours,
  monthly_tokens: decimal,
};

export const MEASURED = Object.keys(FORMATS) as (keyof typeof FORMATS)[];

/** That of memory is for each sandbox, so nothing adds up against it. */
export const QUOTAS = [...MEASURED, "memory_mb"] as const;

/** Each part of the quota, with what the team uses of it. */
export const measures = ({ used, quota }: Schemas["Team"]): Measure[] =>
  MEASURED.map((it) => ({
    title: t(`quota.${it}`),
    value: used[it],
    limit: quota[it],
    format: FORMATS[it],
  }));
