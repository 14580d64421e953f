import { type CSSProperties, type PointerEvent, useState } from "react";

export interface Point {
  when: string;
  value: number;
}

interface Props {
  title: string;
  shape: "bars" | "area";
  color: string;
  points: Point[];
  /** The figure above the chart, and what follows it, unless a point is under the pointer. */
  headline: [value: number, note: string];
  /** The most that the value can be. A meter shows how much of it is taken. */
  limit?: number;
  format(value: number): string;
}

export function Chart({ title, shape, color, points, headline, limit, format }: Props) {
  const [pointed, setPointed] = useState(-1);
  // The scale fits the values, down to where noise would look like a trend.
  const top = Math.max((limit ?? 0) / 40, ...points.map(({ value }) => 1.15 * value)) || 1;
  // A value that is not zero stays visible, however small.
  const heights = points.map(({ value }) => value && Math.max((100 * value) / top, 1.5));
  const onPointer = ({ currentTarget, clientX }: PointerEvent) => {
    const { x, width } = currentTarget.getBoundingClientRect();
    setPointed(Math.floor((points.length * (clientX - x)) / width));
  };
  const point = points[pointed];
  const [value, note] = point ? [point.value, point.when] : headline;
  return (
    <figure className="card chart" style={{ "--ink": `var(--${color})` } as CSSProperties}>
      <figcaption>
        <h3>{title}</h3>
        <strong>{format(value)}</strong> <span className="muted">{note}</span>
      </figcaption>
      {limit && (
        <div className="meter">
          <span style={{ width: `${(100 * value) / limit}%` }} />
        </div>
      )}
      <svg
        aria-hidden="true"
        viewBox={`0 0 ${points.length || 1} 100`}
        preserveAspectRatio="none"
        onPointerMove={onPointer}
        onPointerLeave={() => setPointed(-1)}
      >
        {point && <rect className="pointed" x={pointed} width={1} height={100} />}
        {shape === "bars" ? <Bars heights={heights} /> : <Area heights={heights} />}
      </svg>
      <footer className="row">
        <span>{points[0]?.when}</span>
        <span>{points.at(-1)?.when}</span>
      </footer>
    </figure>
  );
}

function Bars({ heights }: { heights: number[] }) {
  return (
    <path d={heights.map((height, x) => `M${x + 0.15} 100v${-height}h.7v${height}`).join("")} />
  );
}

function Area({ heights }: { heights: number[] }) {
  const width = heights.length;
  const line = heights
    .map((height, x) => `${(x * width) / (width - 1 || 1)},${100 - height}`)
    .join(" ");
  return (
    <>
      <polygon points={`0,100 ${line} ${width},100`} />
      <polyline points={line} />
    </>
  );
}
