// A project's conversation, as the server tells it, and the ways to add to it.

import { useEffect, useState } from "react";
import { api, data, inProject } from "../api/client.ts";
import { events, keepFollowing, streamed } from "../api/streams.ts";
import type { Schemas } from "../api/types.ts";

export type Turn = Schemas["Turn"];

const MESSAGES = "/api/v1/projects/{project}/messages";

/** The turn is then told by the stream that the panel follows. */
export async function send(project: string, body: Schemas["NewMessage"]): Promise<void> {
  const params = { path: { project }, query: { wait: false } };
  await api.POST(MESSAGES, { params, body, parseAs: "text" });
}

export const stop = (project: string) => api.POST(`${MESSAGES}/stop`, inProject(project));

/** The oldest first. */
async function read(project: string, after?: number): Promise<Turn[]> {
  const page = await data(api.GET(MESSAGES, { params: { path: { project }, query: { after } } }));
  return page.items.reverse();
}

function apply(turns: Turn[], event: Schemas["TurnEvent"]): Turn[] {
  if (event.type === "turn")
    return [...turns.filter(({ number }) => number < event.turn.number), event.turn];
  const last = turns.at(-1);
  if (!last) return turns;
  if (event.type === "status") return turns.with(-1, { ...last, ...event.status });
  const { steps } = last;
  const changed =
    event.type === "step"
      ? [...steps.slice(0, event.index), event.step]
      : steps.map((it) => (it === steps.at(-1) ? { ...it, text: it.text + event.text } : it));
  return turns.with(-1, { ...last, steps: changed });
}

export function useConversation(project: string) {
  const [turns, setTurns] = useState<Turn[]>();
  useEffect(
    () =>
      keepFollowing(async (signal) => {
        setTurns(await read(project));
        const options = { ...inProject(project), ...streamed(signal) };
        const body = await data(api.GET(`${MESSAGES}/events`, options));
        for await (const event of events<Schemas["TurnEvent"]>(body))
          setTurns((turns = []) => apply(turns, event));
      }),
    [project],
  );
  return {
    turns,
    async showEarlier() {
      const earlier = await read(project, turns?.[0]?.number);
      setTurns((turns = []) => [...earlier, ...turns]);
    },
    async clear() {
      await api.DELETE(MESSAGES, inProject(project));
      setTurns([]);
    },
  };
}
