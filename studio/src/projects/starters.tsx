// How each starter looks. The server says which there are.

import { Atom, Box, FileCode, Triangle, Zap } from "lucide-react";
import { t } from "../i18n/index.ts";

const LOOKS = new Map([
  ["vite-react", { title: "Vite + React", icon: Atom, color: "--cyan" }],
  ["next", { title: "Next.js", icon: Triangle, color: "--violet" }],
  ["fastapi", { title: "FastAPI", icon: Zap, color: "--green" }],
  ["static", { title: "HTML + CSS", icon: FileCode, color: "--accent" }],
]);

type Starter = string | null | undefined;

export function starterTitle(starter: Starter): string {
  return starter ? (LOOKS.get(starter)?.title ?? starter) : t("starter.none");
}

export function StarterTile({ starter }: { starter: Starter }) {
  const { icon: Icon, color } = LOOKS.get(starter ?? "") ?? { icon: Box, color: "--muted" };
  return (
    <span className="tile" style={{ color: `var(${color})` }}>
      <Icon />
    </span>
  );
}
