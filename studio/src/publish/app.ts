// What the panel reads and changes of one app.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { refresh } from "../api/cache.ts";
import { api, data, inProject } from "../api/client.ts";
import type { Schemas } from "../api/types.ts";
import { useProject } from "../project/context.ts";

export type App = Schemas["App"];
export type Release = Schemas["Release"];
export type Plan = Schemas["Plan"];

export const DEFAULT_APP = "web";
export const APP = "/api/v1/projects/{project}/apps/{app}";

/** An app by its name. It has no record until it is first published, or given a setting. */
export interface Subject {
  project: string;
  name: string;
  app?: App;
  releases: Release[];
}

export const inApp = ({ project, name }: Subject) => ({ params: { path: { project, app: name } } });

export const addressOf = ({ project, name }: Subject, rest: string) =>
  `/api/v1/projects/${project}/apps/${name}/${rest}`;

export const isUnderway = ({ state }: Release) => state === "building" || state === "starting";

export function useApps(chosen: string | undefined, isShown: boolean) {
  const { id: project } = useProject();
  const read = async () => {
    const { items } = await data(api.GET("/api/v1/projects/{project}/apps", inProject(project)));
    const app = items.find((it) => it.name === (chosen ?? DEFAULT_APP)) ?? items[0];
    const subject: Subject = { project, name: app?.name ?? DEFAULT_APP, app, releases: [] };
    if (app) subject.releases = (await data(api.GET(`${APP}/releases`, inApp(subject)))).items;
    return { names: items.map((it) => it.name), subject };
  };
  return useQuery({
    queryKey: ["publishing", project, "apps", chosen],
    queryFn: read,
    enabled: isShown,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.subject.releases.some(isUnderway) ? 400 : 3000),
  });
}

/** It reads all the code and counts as activity, so it is asked only when the panel is shown. */
export function useReview({ project, name }: Subject, isShown: boolean) {
  const options = { ...inProject(project), body: { app: name } };
  return useQuery({
    queryKey: ["publishing", project, "review", name],
    queryFn: () => data(api.POST("/api/v1/projects/{project}/publish/review", options)),
    enabled: isShown,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
}

/** Whatever becomes of the request, the panel then shows how things stand. */
export const thenRefresh = ({ project }: Subject, request: Promise<unknown>) =>
  request.finally(() => refresh("publishing", project));

export const changeApp = (subject: Subject, body: Schemas["AppChanges"]) =>
  thenRefresh(subject, api.PATCH(APP, { ...inApp(subject), body }));
