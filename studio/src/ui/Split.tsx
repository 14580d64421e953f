import "./split.css";
import type { CSSProperties, PointerEvent, ReactNode } from "react";
import { t } from "../i18n/index.ts";
import { remembered } from "../lib/remembered.ts";
import { useStore } from "../lib/store.ts";

const [LEAST, MOST] = [15, 80];
const KEY_STEPS: Record<string, number> = { ArrowLeft: -2, ArrowRight: 2, Home: -100, End: 100 };

interface Props {
  /** Its class, and the name under which its position is remembered. */
  name: string;
  /** The first side's share of the width, in percent. */
  initial: number;
  /** A side that is not shown stays mounted, and so keeps its state. */
  show: "first" | "second" | "both";
  children: [ReactNode, ReactNode];
}

export function Split({ name, initial, show, children: [first, second] }: Props) {
  const position = remembered(`split.${name}`, initial);
  const share = useStore(position);
  const moveTo = (wanted: number) => position.set(Math.min(Math.max(wanted, LEAST), MOST));
  const drag = ({ currentTarget: handle, pointerId, clientX }: PointerEvent<HTMLElement>) => {
    const box = handle.parentElement?.getBoundingClientRect();
    if (box && handle.hasPointerCapture(pointerId)) moveTo((100 * (clientX - box.x)) / box.width);
  };
  return (
    <div className={`split ${name}`} style={{ "--share": `${share}%` } as CSSProperties}>
      <div className="column first" hidden={show === "second"}>
        {first}
      </div>
      <hr
        hidden={show !== "both"}
        tabIndex={0}
        aria-label={t("resize")}
        aria-orientation="vertical"
        aria-valuemin={LEAST}
        aria-valuemax={MOST}
        aria-valuenow={Math.round(share)}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={drag}
        onDoubleClick={() => moveTo(initial)}
        onKeyDown={({ key }) => moveTo(share + (KEY_STEPS[key] ?? 0))}
      />
      <div className="column" hidden={show === "first"}>
        {second}
      </div>
    </div>
  );
}
