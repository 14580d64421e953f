// What all the projects have used.

import "./usage.css";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useState } from "react";
import { api, data } from "../api/client.ts";
import type { Schemas } from "../api/types.ts";
import { calendarDay, decimal, duration, money, number } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { download } from "../lib/transfer.ts";
import { Page } from "../shell/Page.tsx";
import { Button } from "../ui/Button.tsx";
import { Refusal } from "../ui/Form.tsx";
import { Tab } from "../ui/Tab.tsx";
import { DAYS, period } from "./period.ts";

const GROUPINGS = ["project", "label", "day"] as const;

export default function UsagePage() {
  const [by, groupBy] = useState<Schemas["Grouping"]>("project");
  const params = { query: { by, ...period() } };
  const { data: usage, error } = useQuery({
    queryKey: ["usage", by],
    queryFn: () => data(api.GET("/api/v1/usage", { params })),
    placeholderData: keepPreviousData,
  });
  const exporting = useMutation({
    mutationFn: () =>
      data(api.GET("/api/v1/usage", { params, headers: { Accept: "text/csv" }, parseAs: "text" })),
    onSuccess: (csv) => download(`data:text/csv,${encodeURIComponent(csv)}`, `usage-by-${by}.csv`),
  });
  return (
    <Page title={t("panel.usage")} text={t("usage.all.text", { count: DAYS })}>
      <div className="stack">
        <div className="row">
          <div className="strip">
            {GROUPINGS.map((it) => (
              <Tab
                key={it}
                name={t(`usage.by.${it}`)}
                isCurrent={it === by}
                onSelect={() => groupBy(it)}
              />
            ))}
          </div>
          <Button icon={Download} busy={exporting.isPending} onClick={() => exporting.mutate()}>
            CSV
          </Button>
        </div>
        <Refusal error={error} />
        {usage && <Ledger {...usage} />}
      </div>
    </Page>
  );
}

function Ledger({ by, items, currency, ...total }: Schemas["Usage"]) {
  const isPriced = currency && total.cost != null;
  const hasTokens = total.tokens.input > 0;
  const row = (key: string, name: string, amount: Schemas["Amount"]) => (
    <tr key={key}>
      <th scope="row">{name}</th>
      <td>{duration(amount.running_ms)}</td>
      <td className="wide-only">{decimal(amount.cpu_hours)}</td>
      <td className="wide-only">{decimal(amount.memory_gb_hours)}</td>
      {hasTokens && <td>{number(amount.tokens.input + amount.tokens.output)}</td>}
      {isPriced && <td>{money(amount.cost ?? 0, currency)}</td>}
    </tr>
  );
  return (
    <table className="ledger">
      <thead>
        <tr>
          <th>{t(`usage.by.${by}`)}</th>
          <th>{t("usage.running")}</th>
          <th className="wide-only">{t("usage.cpuHours")}</th>
          <th className="wide-only">{t("usage.gbHours")}</th>
          {hasTokens && <th>{t("usage.tokens")}</th>}
          {isPriced && <th>{t("usage.cost")}</th>}
        </tr>
      </thead>
      <tbody>
        {items.map((line) => {
          const name = by === "day" ? calendarDay(line.key) : line.name || t("usage.noLabel");
          const { key, purpose } = line;
          const title = purpose === "sandbox" ? name : `${name} · ${t(`usage.for.${purpose}`)}`;
          return row(`${key} ${purpose}`, title, line);
        })}
      </tbody>
      <tfoot>{row("", t("usage.total"), total)}</tfoot>
    </table>
  );
}
