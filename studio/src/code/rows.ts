// The tree as a flat list of the rows that can be seen.

import { useQueries, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { useProject } from "../project/context.ts";
import { type Entry, folderQuery } from "./files.ts";
import { join, lineage } from "./paths.ts";

export interface Row {
  path: string;
  name: string;
  kind: Entry["kind"];
  depth: number;
  position: number;
  siblings: number;
}

const combine = (results: { data?: Entry[] }[]) => results.map((result) => result.data);

export function useRows(expanded: ReadonlySet<string>) {
  const project = useProject();
  const folders = useMemo(
    () => [...expanded].filter((path) => lineage(path).every((it) => expanded.has(it))),
    [expanded],
  );
  const listings = useQueries({ queries: folders.map((it) => folderQuery(project, it)), combine });
  const rows = useMemo(
    () => flatten(new Map(folders.map((path, index) => [path, listings[index]]))),
    [folders, listings],
  );
  const { error } = useQuery(folderQuery(project, ""));
  return { rows, error: rows ? null : error };
}

function flatten(listings: Map<string, Entry[] | undefined>): Row[] | undefined {
  const rows: Row[] = [];
  const add = (folder: string, depth: number) =>
    listings.get(folder)?.forEach(({ name, kind }, index, { length }) => {
      const path = join(folder, name);
      rows.push({ path, name, kind, depth, position: index + 1, siblings: length });
      if (kind === "folder") add(path, depth + 1);
    });
  add("", 0);
  return listings.get("") && rows;
}
