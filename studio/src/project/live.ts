// A project, with its sandbox's state as the server tells it.

import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { refresh } from "../api/cache.ts";
import { api, data, hasCode, inProject } from "../api/client.ts";
import { events, keepFollowing, streamed } from "../api/streams.ts";
import { currentTeam, inTeam, switchTeam } from "../api/team.ts";
import type { Project, Sandbox, Schemas } from "../api/types.ts";
import { useSettled } from "../lib/time.ts";

async function read(idOrName: string): Promise<Project> {
  try {
    return await data(api.GET("/api/v1/projects/{project}", inProject(idOrName)));
  } catch (error) {
    if (hasCode(error, "not_found")) await followToItsTeam(idOrName);
    throw error;
  }
}

/** A link may lead to a project in another of the user's teams. */
async function followToItsTeam(project: string): Promise<void> {
  const found = await data(
    api.GET("/api/v1/projects/{project}", { ...inProject(project), ...inTeam() }),
  );
  // A name means nothing outside its team.
  if (found.id !== project) return;
  const params = { query: { project } };
  const { team } = await data(api.GET("/api/v1/me", { params, ...inTeam() }));
  if (team && team.id !== currentTeam()) await switchTeam(team.id);
}

export function useRecord(idOrName: string) {
  return useQuery({
    queryKey: ["project", idOrName],
    queryFn: () => read(idOrName),
    // A page must not begin with the state that the last visit left.
    gcTime: 0,
  });
}

/** Only events change the state, since an answer that crosses one may be older than it. */
export function useLiveSandbox({ id, sandbox: first }: Project) {
  const [sandbox, setSandbox] = useState<Sandbox>(first);
  const [isConnected, setConnected] = useState(true);
  useEffect(
    () =>
      keepFollowing(async (signal) => {
        try {
          const options = { ...inProject(id), ...streamed(signal) };
          const body = await data(api.GET("/api/v1/projects/{project}/events", options));
          setConnected(true);
          for await (const event of events<Schemas["StateEvent"]>(body)) {
            setSandbox(event.sandbox);
            refresh("project");
            refresh("records", id);
          }
        } finally {
          setConnected(false);
          // The project may have been removed, the user's role changed or the session ended.
          if (!signal.aborted) for (const key of ["project", "me"]) refresh(key);
        }
      }),
    [id],
  );
  return { sandbox, isCutOff: useSettled(!isConnected, 1500) && !isConnected };
}
