import { createContext, use } from "react";
import type { Project, Sandbox } from "../api/types.ts";

export interface OpenProject extends Project {
  /** The user has acted in this tab since the sandbox last went to sleep. */
  isAttended: boolean;
  attend(): void;
}

export const ProjectContext = createContext<OpenProject | undefined>(undefined);

export function useProject(): OpenProject {
  const project = use(ProjectContext);
  if (!project) throw new Error("There is no project on this page.");
  return project;
}

export const isReady = ({ state, operation }: Sandbox) => state === "running" && !operation;

/** Its processes exist, running or frozen. */
export const hasProcesses = ({ state }: Sandbox) =>
  ["running", "pausing", "paused", "waking"].includes(state);

/** It costs nothing, or is about to. */
export const isAsleep = ({ state }: Sandbox) => !["starting", "waking", "running"].includes(state);
