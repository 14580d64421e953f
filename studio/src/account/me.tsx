// Who is signed in, and what they may do in this tab's team.

import { createContext, type ReactNode, use } from "react";
import type { Role, Schemas } from "../api/types.ts";

/** Each may do all that those before it may. */
export const ROLES: Role[] = ["viewer", "editor", "owner", "operator"];

export const MeContext = createContext<Schemas["Me"] | undefined>(undefined);

export function useMe(): Schemas["Me"] {
  const me = use(MeContext);
  if (!me) throw new Error("Nobody is signed in.");
  return me;
}

/** The user's role, and those below it. */
export function useRoles(): Role[] {
  const { team } = useMe();
  return team ? ROLES.slice(0, ROLES.indexOf(team.role) + 1) : [];
}

export const useMay = (role: Role) => useRoles().includes(role);

/** What a viewer is not offered. */
export function ForEditors({ children }: { children: ReactNode }) {
  return useMay("editor") && children;
}
