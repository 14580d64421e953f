import { useEffect, useState } from "react";
import { api } from "../api/client.ts";
import { chunks, keepFollowing, streamed } from "../api/streams.ts";
import { Tail } from "./tail.ts";

const LOOK_MS = 100;

export function useLog(project: string, name: string, isShown: boolean): string[] {
  const [lines, setLines] = useState<string[]>([]);
  useEffect(() => {
    if (!isShown) return;
    let tail = new Tail();
    const looking = setInterval(() => {
      const news = !document.hidden && tail.read();
      if (news) setLines(news);
    }, LOOK_MS);
    const stop = keepFollowing(async (signal) => {
      const { data: body } = await api.GET("/api/v1/projects/{project}/services/{name}/logs", {
        params: { path: { project, name }, query: { follow: true } },
        ...streamed(signal),
      });
      tail = new Tail();
      for await (const chunk of chunks(body)) tail.add(chunk);
    });
    return () => {
      stop();
      clearInterval(looking);
    };
  }, [project, name, isShown]);
  return lines;
}
