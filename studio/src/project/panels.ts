// The panels. All but the preview are fetched when they are first shown.

import {
  AppWindow,
  ChartLine,
  Code,
  Globe,
  History,
  ScrollText,
  Settings,
  Sparkles,
  SquareTerminal,
} from "lucide-react";
import { lazy } from "react";
import { useMay } from "../account/me.tsx";
import Preview from "../preview/PreviewPanel.tsx";

/** Input in a panel that `wakes` resumes the sandbox. The others can be read while it sleeps. */
export const PANELS = {
  chat: { icon: Sparkles, wakes: false, Panel: lazy(() => import("../chat/ChatPanel.tsx")) },
  preview: { icon: AppWindow, wakes: true, Panel: Preview },
  code: { icon: Code, wakes: true, Panel: lazy(() => import("../code/CodePanel.tsx")) },
  terminal: {
    icon: SquareTerminal,
    wakes: true,
    Panel: lazy(() => import("../terminal/TerminalPanel.tsx")),
  },
  logs: { icon: ScrollText, wakes: false, Panel: lazy(() => import("../logs/LogsPanel.tsx")) },
  versions: {
    icon: History,
    wakes: false,
    Panel: lazy(() => import("../versions/VersionsPanel.tsx")),
  },
  publish: { icon: Globe, wakes: false, Panel: lazy(() => import("../publish/PublishPanel.tsx")) },
  usage: { icon: ChartLine, wakes: false, Panel: lazy(() => import("../usage/UsagePanel.tsx")) },
  settings: {
    icon: Settings,
    wakes: false,
    Panel: lazy(() => import("../settings/SettingsPanel.tsx")),
  },
};

export type PanelName = keyof typeof PANELS;

const FOR_EDITORS: PanelName[] = ["terminal", "settings"];

/** Those that the user's role opens. */
export function usePanelNames(): PanelName[] {
  const mayEdit = useMay("editor");
  return (Object.keys(PANELS) as PanelName[]).filter((it) => mayEdit || !FOR_EDITORS.includes(it));
}
