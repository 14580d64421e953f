import { useState } from "react";
import { api, data, inProject } from "../api/client.ts";
import { isReady, useProject } from "../project/context.ts";
import { useRecords, useServices } from "../project/records.ts";

const readPorts = (id: string) => data(api.GET("/api/v1/projects/{project}/ports", inProject(id)));

/** The ports that a service declares or something listens on, and the one that is previewed. */
export function usePorts() {
  const { sandbox } = useProject();
  const [picked, pick] = useState<number>();
  const [interval, pollEvery] = useState(2000);
  const services = useServices();
  const open = useRecords("ports", readPorts, interval).data?.items;

  const names = new Map<number, string | null | undefined>();
  const devFirst = services?.toSorted(
    (a, b) => Number(b.name === "dev") - Number(a.name === "dev"),
  );
  for (const { port, name } of devFirst ?? []) if (port && !names.has(port)) names.set(port, name);
  for (const { port, process } of open ?? []) if (!names.has(port)) names.set(port, process);

  const port = services && (picked ?? [...names.keys()][0]);
  const isListening = !!open?.some((it) => it.port === port);
  const wanted = isReady(sandbox) && port && !isListening ? 200 : 2000;
  if (wanted !== interval) pollEvery(wanted);
  return { names, port, pick, isListening, isKnown: !!services && !!open };
}

export type Ports = ReturnType<typeof usePorts>;
