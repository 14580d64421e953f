import type { Schemas } from "../api/types.ts";
import { decimal, hours, MB, size } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import type { Measure } from "../usage/Gauge.tsx";

const FORMATS = { running: decimal, disk_mb: (mb: number) => size(mb * MB), monthly_hours: hours };

export const QUOTAS = Object.keys(FORMATS) as (keyof typeof FORMATS)[];

/** Each part of the quota, with what the team uses of it. */
export const measures = ({ used, quota }: Schemas["Team"]): Measure[] =>
  QUOTAS.map((it) => ({
    title: t(`quota.${it}`),
    value: used[it],
    limit: quota[it],
    format: FORMATS[it],
  }));
