import { useEffect, useState } from "react";
import { chunks, keepFollowing, streamed } from "../api/streams.ts";
import { Tail } from "./tail.ts";

const LOOK_MS = 100;

/** `path` is under the project's. A log that `ends`, as a build's does, is read once. */
export function useLog(project: string, path: string, ends: boolean, isShown: boolean): string[] {
  const [lines, setLines] = useState<string[]>([]);
  useEffect(() => {
    if (!isShown) return;
    let tail = new Tail();
    const looking = setInterval(() => {
      const news = !document.hidden && tail.read();
      if (news) setLines(news);
    }, LOOK_MS);
    const stop = keepFollowing(async (signal) => {
      const request = new Request(`/api/v1/projects/${project}/${path}/logs?follow=true`);
      const { ok, body } = await streamed(signal).fetch(request);
      if (!ok) return;
      tail = new Tail();
      for await (const chunk of chunks(body)) tail.add(chunk);
      if (ends) stop();
    });
    return () => {
      stop();
      clearInterval(looking);
    };
  }, [project, path, ends, isShown]);
  return lines;
}
