import { useQuery } from "@tanstack/react-query";
import { api, data, inProject } from "../api/client.ts";
import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";

export type Remote = Schemas["Remote"];
export type Status = Schemas["GitStatus"];

export const GIT = "/api/v1/projects/{project}/git";

/** Null if none is connected, and undefined until that is known. */
export function useRemote(): Remote | null | undefined {
  const { id } = useProject();
  const read = async () => (await data(api.GET(`${GIT}/remote`, inProject(id)))).remote ?? null;
  return useQuery({ queryKey: ["git", id, "remote"], queryFn: read }).data;
}

export const statusKey = (project: string) => ["git", project, "status"];

/** Git runs in the sandbox, and so wakes it: this is never read by a timer. */
export function useStatus(isWanted: boolean) {
  const { id } = useProject();
  return useQuery({
    queryKey: statusKey(id),
    queryFn: () => data(api.GET(GIT, inProject(id))),
    enabled: isWanted,
    gcTime: 0,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
}

export const safety = ({ is_safe }: Status) => t(is_safe ? "git.safe" : "git.unsafe");
