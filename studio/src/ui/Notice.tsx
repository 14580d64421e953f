// Ways of telling the user how things stand.

import "./notices.css";
import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Spinner } from "./Button.tsx";

const ICONS = { good: CircleCheck, warn: TriangleAlert, bad: CircleAlert, rest: Info, none: Info };
export type Tone = keyof typeof ICONS;

interface NoticeProps {
  tone: Tone;
  title?: string;
  actions?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone, title, actions, children }: NoticeProps) {
  const Icon = ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === "bad" ? "alert" : "status"}>
      <div className="words">
        <Icon />
        <div>
          {title && <h2>{title}</h2>}
          <p>{children}</p>
        </div>
      </div>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

interface EmptyProps {
  /** With none, a spinner. */
  icon?: LucideIcon;
  title: string;
  text?: string;
  children?: ReactNode;
}

/** Stands where there is nothing to show, and says why. */
export function Empty({ icon: Icon, title, text, children }: EmptyProps) {
  return (
    <div className="empty">
      <div className="emblem">{Icon ? <Icon /> : <Spinner />}</div>
      <h2>{title}</h2>
      {text && <p>{text}</p>}
      {children && <div className="row">{children}</div>}
    </div>
  );
}

export function Badge({ tone, children }: { tone: Tone; children: string }) {
  return (
    <span className="badge" data-tone={tone}>
      <span className="dot" />
      {children}
    </span>
  );
}
