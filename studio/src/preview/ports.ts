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

  // A port that nothing declares stays on screen through a pause, when none seems to listen.
  const [latest, setLatest] = useState<number>();
  const declared = devFirst?.find((service) => service.port)?.port;
  const found = latest && names.has(latest) ? latest : ([...names.keys()][0] ?? latest);
  const port = services && (picked ?? declared ?? found);
  if (port !== latest) setLatest(port);

  const isListening = !!open?.some((it) => it.port === port);
  // An app that is about to listen shows as soon as it does.
  const wanted = isReady(sandbox) && !isListening ? (port ? 200 : 700) : 2000;
  if (wanted !== interval) pollEvery(wanted);
  return { names, port, pick, isListening, isKnown: !!services && !!open };
}

export type Ports = ReturnType<typeof usePorts>;
