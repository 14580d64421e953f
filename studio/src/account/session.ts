// A browser's session. Each change of user loads the page anew, in every tab, so that nothing of
// one user's shows for the next.

import { useQuery } from "@tanstack/react-query";
import { api, data, hasCode } from "../api/client.ts";
import { currentTeam, load, stayIn, switchTeam } from "../api/team.ts";
import type { Schemas } from "../api/types.ts";
import { forget } from "../lib/remembered.ts";

const USER = "user";
let shownUser: string | null = null;

/** Unsaved text outlasts a session, but only for the user who typed it. */
function adopt(user: string): void {
  shownUser = user;
  for (const storage of [localStorage, sessionStorage]) {
    if ((storage.getItem(USER) ?? user) !== user) forget("project.", [storage]);
    storage.setItem(USER, user);
  }
}

async function readMe(): Promise<Schemas["Me"]> {
  const me = await data(api.GET("/api/v1/me")).catch((error) =>
    // The team that was chosen is not theirs, or no longer.
    hasCode(error, "not_found") && currentTeam() ? switchTeam("") : Promise.reject(error),
  );
  if (shownUser && shownUser !== me.user.id) await load();
  adopt(me.user.id);
  if (me.team) stayIn(me.team.id);
  return me;
}

export const useSession = () => useQuery({ queryKey: ["me"], queryFn: readMe });

export async function signOut(address?: string): Promise<void> {
  await fetch("/sign-out", { method: "POST" });
  forget("project.");
  localStorage.removeItem(USER);
  await switchTeam("", address);
}

addEventListener("storage", ({ key, newValue }) => {
  if (key !== USER || newValue === shownUser) return;
  if (newValue === null) forget("project.");
  load();
});
// Going back can revive a page as it was left, by whoever was signed in then.
addEventListener("pageshow", ({ persisted }) => persisted && load());
