import "./usage.css";
import type { CSSProperties } from "react";
import { t } from "../i18n/index.ts";

export interface Measure {
  title: string;
  value: number;
  limit: number | null | undefined;
  format(value: number): string;
}

/** How much of something is taken. */
export function Gauge({ title, value, limit, format }: Measure) {
  const share = limit == null ? 0 : value >= limit ? 1 : value / limit;
  const ink = share === 1 ? "red" : share > 0.8 ? "amber" : "blue";
  return (
    <figure className="card chart" style={{ "--ink": `var(--${ink})` } as CSSProperties}>
      <figcaption>
        <h3>{title}</h3>
        <strong>{format(value)}</strong>{" "}
        <span className="muted">
          {limit == null ? `· ${t("noLimit")}` : t("outOf", { limit: format(limit) })}
        </span>
      </figcaption>
      <div className="meter">
        <span style={{ width: `${100 * share}%` }} />
      </div>
    </figure>
  );
}
