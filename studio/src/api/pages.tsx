// Lists that the server gives a page at a time.

import { useInfiniteQuery } from "@tanstack/react-query";
import { t } from "../i18n/index.ts";
import { Button } from "../ui/Button.tsx";
import { data } from "./client.ts";

type Read<T> = (options: {
  params: { query: { after?: string } };
}) => Promise<{ data?: { items: T[]; next?: string | null } }>;

/** `more` is the button that reads the next page, while there is one. */
export function usePages<T>(queryKey: unknown[], read: Read<T>, refetchInterval?: number) {
  const query = useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam: after }) => data(read({ params: { query: { after } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    refetchInterval,
  });
  const more = query.hasNextPage && (
    <Button look="quiet" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
      {t("showMore")}
    </Button>
  );
  return { items: query.data?.pages.flatMap((page) => page.items), error: query.error, more };
}
