import "./sections.css";
import { type ReactNode, useId } from "react";

interface Props {
  title: string;
  text?: string;
  /** By default the children are stacked in one card. */
  layout?: string;
  children: ReactNode;
}

export function Section({ title, text, layout = "card stack", children }: Props) {
  const id = useId();
  return (
    <section className="stack" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {text && <p className="muted">{text}</p>}
      </header>
      <div className={layout}>{children}</div>
    </section>
  );
}

/** Sections, to be read from the top down. */
export function Sections({ children }: { children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: so that the keyboard can scroll it
    <div className="scroll" tabIndex={0}>
      <div className="stack cards">{children}</div>
    </div>
  );
}
