import { MutationCache, QueryClient } from "@tanstack/react-query";
import { toast } from "../ui/Toasts.tsx";
import { hasCode, Problem } from "./client.ts";

declare module "@tanstack/react-query" {
  interface Register {
    mutationMeta: { showsItsError: true };
  }
}

/** For a mutation whose form shows the error, in place of a toast. */
export const inForm = { showsItsError: true } as const;

// The server is often on this very machine, so being offline means nothing.
export const cache = new QueryClient({
  defaultOptions: {
    queries: {
      networkMode: "always",
      retry: (failures, error) => !(error instanceof Problem) && failures < 2,
    },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    onError(error, _variables, _context, mutation) {
      if (!mutation.meta?.showsItsError) toast(error);
      // The user's role may have changed since it was read.
      if (hasCode(error, "forbidden")) refresh("me");
    },
  }),
});

/** Reads again what is on screen among the queries whose keys begin so. */
export function refresh(...queryKey: unknown[]): Promise<void> {
  return cache.invalidateQueries({ queryKey });
}
