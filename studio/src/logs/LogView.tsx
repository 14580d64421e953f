import "./logs.css";
import { ArrowDown, ScrollText, SearchX } from "lucide-react";
import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { Button } from "../ui/Button.tsx";
import { Empty } from "../ui/Notice.tsx";
import { useLog } from "./follow.ts";
import { Line, plain } from "./Line.tsx";

const LINE_HEIGHT = 19;
/** Enough for the tallest screen, with some to spare above and below. */
const [DRAWN, SPARE] = [140, 20];

interface Props {
  label: string;
  /** Of what has the log, such as `services/dev`. */
  path: string;
  ends?: boolean;
  filter?: string;
  isShown: boolean;
}

export function LogView({ label, path, ends = false, filter = "", isShown }: Props) {
  const live = useLog(useProject().id, path, ends, isShown);
  // Scrolling up holds the lines still, however fast new ones push the old ones out.
  const [held, setHeld] = useState<{ lines: string[]; top: number }>();
  const all = held?.lines ?? live;
  const lines = useMemo(() => {
    const wanted = filter.toLowerCase();
    return wanted ? all.filter((line) => plain(line).toLowerCase().includes(wanted)) : all;
  }, [all, filter]);

  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!held && isShown) scroller.current?.scrollTo({ top: lines.length * LINE_HEIGHT });
  }, [held, lines, isShown]);

  const atTheEnd = lines.length - DRAWN;
  const first = Math.max(
    held ? Math.min(Math.floor(held.top / LINE_HEIGHT) - SPARE, atTheEnd) : atTheEnd,
    0,
  );
  if (lines.length === 0) {
    return (
      <Empty icon={filter ? SearchX : ScrollText} title={t(filter ? "noResults" : "logs.empty")} />
    );
  }
  return (
    <>
      <div
        ref={scroller}
        className="scroll log mono"
        role="log"
        aria-live="off"
        aria-label={label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: so that the keyboard can scroll it
        tabIndex={0}
        onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
          const isAtTheEnd = scrollHeight - clientHeight - scrollTop < 2 * LINE_HEIGHT;
          setHeld(isAtTheEnd ? undefined : { lines: all, top: scrollTop });
        }}
      >
        <div style={{ height: lines.length * LINE_HEIGHT, paddingTop: first * LINE_HEIGHT }}>
          {lines.slice(first, first + DRAWN).map((text, index) => (
            <div key={first + index} style={{ height: LINE_HEIGHT }}>
              <Line text={text} />
            </div>
          ))}
        </div>
      </div>
      {held && (
        <Button className="latest" icon={ArrowDown} onClick={() => setHeld(undefined)}>
          {t("logs.latest")}
        </Button>
      )}
    </>
  );
}
