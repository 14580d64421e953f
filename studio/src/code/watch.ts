// Reads again the files and folders on screen that change in the sandbox.

import { useEffect } from "react";
import { cache } from "../api/cache.ts";
import { api, data, inProject } from "../api/client.ts";
import { events, keepFollowing, streamed } from "../api/streams.ts";
import type { Schemas } from "../api/types.ts";
import { sleep } from "../lib/time.ts";
import { isReady, useProject } from "../project/context.ts";
import { folderOf, lineage } from "./paths.ts";

const GATHER_MS = 80;

export function useWatch(): void {
  const { id, sandbox } = useProject();
  const ready = isReady(sandbox);
  useEffect(() => {
    if (!ready) return;
    const report = gatherer(id);
    return keepFollowing(async (signal) => {
      const options = { ...inProject(id), ...streamed(signal) };
      const body = await data(api.GET("/api/v1/projects/{project}/changes", options));
      // Anything may have changed while nobody watched.
      report({ kind: "overflow", path: "" });
      for await (const change of events<Schemas["Change"]>(body)) report(change);
    });
  }, [id, ready]);
}

/** One round of reads at a time, however fast the changes come. */
function gatherer(project: string) {
  const [trees, listings] = [new Set<string>(), new Set<string>()];
  let isReading = false;

  async function readAgain(): Promise<void> {
    isReading = true;
    while (trees.size > 0) {
      await sleep(GATHER_MS);
      const reading = cache.invalidateQueries({
        queryKey: ["files", project],
        predicate: ({ queryKey }) => {
          const path = String(queryKey[3]);
          return listings.has(path) || lineage(path).some((top) => trees.has(top));
        },
      });
      trees.clear();
      listings.clear();
      await reading;
    }
    isReading = false;
  }

  return ({ kind, path }: Schemas["Change"]) => {
    trees.add(path);
    if (kind !== "modified") listings.add(folderOf(path));
    if (!isReading) readAgain();
  };
}
