// Every project, read once so that a search is instant. Only the pages in view are kept fresh.

import { useQuery } from "@tanstack/react-query";
import { cache, refresh } from "../api/cache.ts";
import { api, data } from "../api/client.ts";
import type { Project } from "../api/types.ts";

const PAGE_SIZE = 250;
const POLL_MS = 1500;

interface Page {
  after?: string;
  items: Project[];
  next?: string | null;
}

async function readPage(after?: string): Promise<Page> {
  const params = { query: { after, limit: PAGE_SIZE } };
  return { after, ...(await data(api.GET("/api/v1/projects", { params }))) };
}

async function readAll(): Promise<Page[]> {
  const pages = [await readPage()];
  for (let next = pages[0]?.next; next; next = pages.at(-1)?.next) pages.push(await readPage(next));
  return pages;
}

const flatten = (pages: Page[]) =>
  pages.flatMap(({ items }, page) => items.map((project) => ({ project, page })));

export type Listed = ReturnType<typeof flatten>[number];

export const useProjects = () =>
  useQuery({ queryKey: ["projects"], queryFn: readAll, select: flatten });

async function readAgain(index: number): Promise<void> {
  const pages = () => cache.getQueryData<Page[]>(["projects"]) ?? [];
  const page = await readPage(pages()[index]?.after);
  // A project that came or went has moved the bounds of the pages that follow.
  if (page.next !== pages()[index]?.next) return refresh("projects");
  cache.setQueryData(["projects"], pages().with(index, page));
}

/** Says whether the server has stopped answering. */
export function useKeptFresh(inView: Listed[]): boolean {
  const pages = inView.length > 0 ? [...new Set(inView.map(({ page }) => page))] : [0];
  const polling = useQuery({
    queryKey: ["projects in view", pages],
    queryFn: async () => {
      for (const page of pages) await readAgain(page);
      return null;
    },
    initialData: null,
    staleTime: POLL_MS,
    refetchInterval: POLL_MS,
  });
  return polling.isError;
}
