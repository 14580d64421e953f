// The files that are open, and the text that is not saved yet. The browser keeps both, so
// neither a pause, a restart nor a reload loses anything.

import { createContext, use, useState } from "react";
import { remembered } from "../lib/remembered.ts";
import { useStore } from "../lib/store.ts";
import { isWithin } from "./paths.ts";

export interface Draft {
  path: string;
  text: string;
  /** The file's text when editing began. */
  base: string;
}

const NO_TABS: { paths: string[]; current?: string } = { paths: [] };

export function useNewDesk(project: string) {
  const draftStore = remembered<Draft[]>(`project.${project}.drafts`, []);
  const tabStore = remembered(`project.${project}.tabs`, NO_TABS, sessionStorage);
  const [drafts, tabs] = [useStore(draftStore), useStore(tabStore)];
  const [target, setTarget] = useState<{ path: string; line?: number }>();
  const paths = [...new Set([...tabs.paths, ...drafts.map((draft) => draft.path)])];
  const current = tabs.current ?? paths[0];
  return {
    paths,
    current,
    /** Where the user last asked to go. */
    target,
    draftOf: (path: string) => draftStore.get().find((draft) => draft.path === path),

    setDraft(path: string, draft?: Omit<Draft, "path">) {
      const others = draftStore.get().filter((it) => it.path !== path);
      draftStore.set(draft ? [...others, { ...draft, path }] : others);
      if (!tabStore.get().paths.includes(path)) tabStore.set({ paths, current });
    },

    open(path: string, line?: number) {
      tabStore.set({ paths: [...new Set([...paths, path])], current: path });
      setTarget({ path, line });
    },

    /** Closes a file, or those of a folder, and drops their drafts. */
    close(top: string) {
      const left = paths.filter((path) => !isWithin(path, top));
      const neighbour = left[Math.min(paths.indexOf(current ?? ""), left.length - 1)];
      tabStore.set({ paths: left, current: left.find((path) => path === current) ?? neighbour });
      draftStore.set(draftStore.get().filter(({ path }) => !isWithin(path, top)));
    },

    followMove(from: string, to: string) {
      const moved = (path: string) => (isWithin(path, from) ? to + path.slice(from.length) : path);
      tabStore.set({ paths: paths.map(moved), current: current && moved(current) });
      draftStore.set(draftStore.get().map((draft) => ({ ...draft, path: moved(draft.path) })));
    },
  };
}

export type Desk = ReturnType<typeof useNewDesk>;
export const DeskContext = createContext<Desk | undefined>(undefined);

export function useDesk(): Desk {
  const desk = use(DeskContext);
  if (!desk) throw new Error("This belongs in the code panel.");
  return desk;
}
