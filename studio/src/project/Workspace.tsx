// The panels, with the assistant on one side of the one in use and the preview on the other.

import { useState } from "react";
import { Link } from "wouter";
import { t } from "../i18n/index.ts";
import { isWide } from "../lib/media.ts";
import { useStore } from "../lib/store.ts";
import { Boundary } from "../shell/Boundary.tsx";
import { Split } from "../ui/Split.tsx";
import type { Attendance } from "./attendance.ts";
import { useProject } from "./context.ts";
import { PANELS, type PanelName, usePanelNames } from "./panels.ts";

interface Props {
  current: PanelName;
  attendance: Attendance;
}

export function PanelTabs({ current, attendance }: Props) {
  const { id } = useProject();
  const hasRoom = useStore(isWide);
  const names = usePanelNames().filter((name) => name !== "chat" || !hasRoom);
  return (
    <nav className="panel-tabs" aria-label={t("panels")}>
      {names.map((name) => {
        const { icon: Icon, wakes } = PANELS[name];
        return (
          <Link
            key={name}
            className="button quiet"
            href={`/projects/${id}/${name}`}
            title={t(`panel.${name}`)}
            aria-current={name === current && "page"}
            {...attendance.listen({ wakes })}
          >
            <Icon />
            <span>{t(`panel.${name}`)}</span>
          </Link>
        );
      })}
    </nav>
  );
}

interface Layout {
  isSplit: boolean;
  hasChat: boolean;
}

export function Workspace({ current, attendance, isSplit, hasChat }: Props & Layout) {
  const show = current === "preview" ? "second" : isSplit ? "both" : "first";
  const isShown = (name: PanelName) =>
    name === current || (name === "preview" && isSplit) || (name === "chat" && hasChat);
  // Once shown, a panel stays mounted, and keeps its frame, its terminals or its undo history.
  const [seen, setSeen] = useState<PanelName[]>([]);
  const mounted = usePanelNames().filter((name) => seen.includes(name) || isShown(name));
  if (mounted.some((name) => !seen.includes(name))) setSeen(mounted);

  const render = (name: PanelName) => {
    const { Panel, wakes } = PANELS[name];
    return (
      <section
        key={name}
        className="sheet column panel"
        aria-label={t(`panel.${name}`)}
        hidden={!isShown(name)}
        {...attendance.listen({ wakes })}
      >
        <Boundary>
          <Panel isShown={isShown(name)} />
        </Boundary>
      </section>
    );
  };
  return (
    <Split
      name="assistant"
      initial={27}
      show={current === "chat" ? "first" : hasChat ? "both" : "second"}
    >
      {mounted.filter((name) => name === "chat").map(render)}
      <Split name="workspace" initial={58} show={show}>
        {mounted.filter((name) => name !== "preview" && name !== "chat").map(render)}
        {mounted.filter((name) => name === "preview").map(render)}
      </Split>
    </Split>
  );
}
