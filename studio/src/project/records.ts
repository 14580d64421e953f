// What several panels read of a sandbox. Reading it wakes nothing.

import { useQuery } from "@tanstack/react-query";
import { api, data, inProject } from "../api/client.ts";
import { isAsleep, useProject } from "./context.ts";

/** Read again at each change of state and, while the sandbox is awake, at that interval. */
export function useRecords<T>(name: string, read: (id: string) => Promise<T>, interval: number) {
  const { id, sandbox } = useProject();
  return useQuery({
    queryKey: ["records", id, name],
    queryFn: () => read(id),
    refetchInterval: !isAsleep(sandbox) && interval,
  });
}

const readServices = (id: string) =>
  data(api.GET("/api/v1/projects/{project}/services", inProject(id)));

export const useServices = () => useRecords("services", readServices, 2000).data?.items;

/** The setup and install commands are listed and logged like services. */
export const isJob = ({ name }: { name: string }) => name === "setup" || name === "install";
