import { useInfiniteQuery } from "@tanstack/react-query";
import { api, data } from "../api/client.ts";
import type { Schemas } from "../api/types.ts";
import { date, duration } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { reasonTitle } from "../project/Banners.tsx";
import { useProject } from "../project/context.ts";
import { StateBadge, TONES } from "../project/StateBadge.tsx";
import { Button } from "../ui/Button.tsx";
import { Section } from "../ui/Section.tsx";

type Event = Schemas["StateEvent"];

const WHEN = { day: "numeric", month: "short", hour: "numeric", minute: "2-digit" } as const;

export function Timeline() {
  const { id } = useProject();
  const timeline = useInfiniteQuery({
    queryKey: ["records", id, "timeline"],
    queryFn({ pageParam: after }) {
      const params = { path: { project: id }, query: { after, limit: 40 } };
      return data(api.GET("/api/v1/projects/{project}/timeline", { params }));
    },
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ next }) => (next ? Number(next) : undefined),
    refetchInterval: 10_000,
  });
  const spells = spellsOf(
    timeline.data?.pages.flatMap((page) => page.items) ?? [],
    timeline.dataUpdatedAt,
  );
  return (
    <Section title={t("timeline")}>
      <div className="band">
        {spells.toReversed().map(({ id, sandbox, ms }) => (
          <span
            key={id}
            data-tone={TONES[sandbox.state]}
            style={{ flexGrow: ms }}
            title={`${t(`state.${sandbox.state}`)} · ${duration(ms)}`}
          />
        ))}
      </div>
      <ol className="lines timeline">
        {spells.map(({ id, at, sandbox, ms }) => (
          <li key={id}>
            <StateBadge state={sandbox.state} />
            <span className="clip grow">{why(sandbox)}</span>
            <time className="muted" dateTime={at}>
              {date(at, WHEN)}
            </time>
            <span className="muted lasted">{duration(ms)}</span>
          </li>
        ))}
      </ol>
      {timeline.hasNextPage && (
        <Button busy={timeline.isFetchingNextPage} onClick={() => timeline.fetchNextPage()}>
          {t("timeline.more")}
        </Button>
      )}
    </Section>
  );
}

function why({ failure, operation, archived, state, cause }: Event["sandbox"]): string {
  if (failure) return reasonTitle(failure.reason);
  if (operation) return t(`operation.${operation.kind}`);
  return t(archived && state === "off" ? "archived" : `cause.${cause}`);
}

/** Each state with how long it lasted, less the transitions that were over in a moment. */
function spellsOf(newestFirst: Event[], now: number) {
  const look = (event?: Event) => event && `${event.sandbox.state} ${why(event.sandbox)}`;
  const changes = newestFirst.filter((event, at) => look(event) !== look(newestFirst[at + 1]));
  const spells = changes.map((event, at) => {
    const next = changes[at - 1];
    return { ...event, ms: Math.max((next ? Date.parse(next.at) : now) - Date.parse(event.at), 0) };
  });
  return spells.filter(({ sandbox, ms }) => sandbox.actions.length > 0 || ms > 1000);
}
