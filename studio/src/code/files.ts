// Reads and writes the workspace. Every read is a peek, which wakes nothing and is not activity,
// so following the files cannot keep a sandbox awake.

import { queryOptions } from "@tanstack/react-query";
import { api, asBody, data, hasCode } from "../api/client.ts";
import type { Project, Schemas } from "../api/types.ts";
import { isReady } from "../project/context.ts";
import { type Content, decode } from "./content.ts";

export type Entry = Schemas["Entry"];

export const FILE = "/api/v1/projects/{project}/files/{path}";

export const fileUrl = (project: string, path: string) =>
  `/api/v1/projects/${project}/files/${encodeURIComponent(path)}`;

const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const foldersFirst = (a: Entry, b: Entry) =>
  Number(b.kind === "folder") - Number(a.kind === "folder") || byName(a.name, b.name);

export function folderQuery({ id, sandbox }: Project, path: string) {
  return queryOptions({
    queryKey: ["files", id, "folder", path],
    enabled: isReady(sandbox),
    async queryFn({ signal }) {
      const entries: Entry[] = [];
      for (let hasMore = true; hasMore; ) {
        const query = { path, after: entries.at(-1)?.name, peek: true };
        const options = { params: { path: { project: id }, query }, signal };
        const page = await data(api.GET("/api/v1/projects/{project}/folder", options));
        entries.push(...page.items);
        // A name that is not UTF-8 cannot be sent back exactly, and may not lead any further.
        hasMore = page.truncated && entries.at(-1)?.name !== query.after;
      }
      return entries.sort(foldersFirst);
    },
    structuralSharing: false,
    refetchOnWindowFocus: false,
  });
}

export function fileQuery({ id, sandbox }: Project, path: string) {
  return queryOptions({
    queryKey: ["files", id, "file", path],
    enabled: isReady(sandbox),
    async queryFn({ signal }): Promise<Content> {
      const params = { path: { project: id, path }, query: { peek: true } };
      try {
        return decode(path, (await api.GET(FILE, { params, signal, parseAs: "stream" })).response);
      } catch (error) {
        if (hasCode(error, "not_found")) return { kind: "missing" };
        throw error;
      }
    },
  });
}

/** What a write may replace. */
export type Replacing = { etag: string } | "nothing" | "anything";

/** Gives the new ETag. */
export async function write(project: string, path: string, bytes: Blob, replacing: Replacing) {
  const header = {
    "If-Match": typeof replacing === "object" ? replacing.etag : undefined,
    "If-None-Match": replacing === "nothing" ? "*" : undefined,
  };
  const { response } = await api.PUT(FILE, {
    params: { path: { project, path }, header },
    ...asBody(bytes),
  });
  return response.headers.get("etag") ?? "";
}
