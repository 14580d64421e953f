import "./usage.css";
import { api, data, inProject } from "../api/client.ts";
import type { Schemas } from "../api/types.ts";
import { calendarDay, clock, decimal, duration, MB, moment, money, size } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { useRecords } from "../project/records.ts";
import { Section, Sections } from "../ui/Section.tsx";
import { Chart } from "./Chart.tsx";
import { DAYS, days, period } from "./period.ts";
import { Timeline } from "./Timeline.tsx";

const PROJECT = "/api/v1/projects/{project}";

const readMetrics = (id: string) => data(api.GET(`${PROJECT}/metrics`, inProject(id)));
const readDeadlines = async (id: string) => (await data(api.GET(PROJECT, inProject(id)))).sandbox;
const readUsage = (project: string) =>
  data(api.GET(`${PROJECT}/usage`, { params: { path: { project }, query: period() } }));

export default function UsagePanel({ isShown }: { isShown: boolean }) {
  return (
    isShown && (
      <Sections>
        <Resources />
        <Billing />
        <Timeline />
      </Sections>
    )
  );
}

function Resources() {
  const { cpus, memory_mb, disk_mb } = useProject();
  const metrics = useRecords("metrics", readMetrics, 2000).data;
  const gauges = [
    { key: "cpus", color: "blue", limit: cpus, format: decimal },
    { key: "memory_bytes", color: "violet", limit: memory_mb * MB, format: size },
    { key: "disk_bytes", color: "cyan", limit: disk_mb * MB, format: size },
  ] as const;
  return (
    <Section title={t("usage.now")} text={t("usage.now.text")} layout="figures">
      {gauges.map(({ key, color, limit, format }) => (
        <Chart
          key={key}
          title={t(`usage.${key}`)}
          shape="area"
          color={color}
          points={metrics?.recent.map((it) => ({ when: clock(it.at), value: it[key] })) ?? []}
          headline={[metrics?.[key] ?? 0, t("usage.of", { limit: format(limit) })]}
          limit={limit}
          format={format}
        />
      ))}
    </Section>
  );
}

function Billing() {
  const usage = useRecords("usage", readUsage, 2000).data;
  const sandbox = useRecords("deadlines", readDeadlines, 2000).data;
  const daily = (of: (amount: Schemas["Amount"]) => number) => ({
    shape: "bars" as const,
    headline: [usage ? of(usage) : 0, t("usage.period", { count: DAYS })] as [number, string],
    points: days().map((day) => ({
      when: calendarDay(day),
      value: (usage?.items ?? [])
        .filter((line) => line.key === day)
        .reduce((sum, line) => sum + of(line), 0),
    })),
  });
  const currency = usage?.cost == null ? undefined : usage.currency;
  const text = [
    t("usage.billing.text"),
    usage && !currency && t("usage.noPrice"),
    sandbox && nextDeadline(sandbox),
  ];
  return (
    <Section title={t("usage.billing")} text={text.filter(Boolean).join(" ")} layout="figures">
      <Chart
        title={t("usage.running")}
        color="green"
        format={duration}
        {...daily((it) => it.running_ms)}
      />
      {currency ? (
        <Chart
          title={t("usage.cost")}
          color="accent"
          format={(cost) => money(cost, currency)}
          {...daily((it) => it.cost ?? 0)}
        />
      ) : (
        <Chart
          title={t("usage.cpuHours")}
          color="accent"
          format={decimal}
          {...daily((it) => it.cpu_hours)}
        />
      )}
      {!!usage?.tokens.input && (
        <Chart
          title={t("usage.tokens")}
          color="violet"
          format={decimal}
          {...daily(({ tokens }) => tokens.input + tokens.output)}
        />
      )}
    </Section>
  );
}

function nextDeadline({ pauses_at, archives_at }: Schemas["SandboxView"]): string | undefined {
  if (pauses_at) return t("usage.pausesAt", { when: moment(pauses_at) });
  if (archives_at) return t("usage.archivesAt", { when: moment(archives_at) });
}
