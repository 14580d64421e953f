import { useMutation, useQuery } from "@tanstack/react-query";
import { refresh } from "../api/cache.ts";
import { api, data, inProject } from "../api/client.ts";
import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { reloadPreview } from "../preview/reloading.ts";
import { isAsleep, useProject } from "../project/context.ts";

export type Version = Schemas["Version"];

export const VERSIONS = "/api/v1/projects/{project}/versions";

export const titleOf = ({ label, kind }: Version) => label || t(`version.${kind}`);

export const refreshVersions = (project: string) => refresh("records", project, "versions");

/** The assistant, the CLI and other tabs save versions too. */
export function useVersions(isShown: boolean) {
  const { id, sandbox } = useProject();
  return useQuery({
    queryKey: ["records", id, "versions"],
    queryFn: () => data(api.GET(VERSIONS, inProject(id))),
    enabled: isShown,
    refetchInterval: !isAsleep(sandbox) && 2000,
  });
}

/** Goes back to a version, or forward, by its id. */
export function useRestore() {
  const { id: project, attend } = useProject();
  return useMutation({
    mutationFn: (version: string) =>
      data(api.POST(`${VERSIONS}/{version}/restore`, { params: { path: { project, version } } })),
    onMutate: attend,
    onSuccess: reloadPreview,
    onSettled: () => refreshVersions(project),
  });
}
