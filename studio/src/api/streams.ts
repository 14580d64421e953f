// Answers that go on. They come over WebSockets, because a browser has only six HTTP/1.1
// connections to the server for all its tabs.

import { sleep } from "../lib/time.ts";

/** Options for `api.GET`, whose body then streams until the signal aborts. */
export function streamed(signal: AbortSignal) {
  const fetch = (request: Request) => fetchOverSocket(request.url, signal);
  return { fetch, parseAs: "stream" } as const;
}

export function openSocket(url: string, protocol?: string): WebSocket {
  const socket = new WebSocket(new URL(url, location.href).href.replace(/^http/, "ws"), protocol);
  socket.binaryType = "arraybuffer";
  return socket;
}

function fetchOverSocket(url: string, signal: AbortSignal): Promise<Response> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const socket = openSocket(url, "sablon.stream");
    const close = () => socket.close();
    signal.addEventListener("abort", close);
    const body: ReadableStream<Uint8Array> = new ReadableStream({
      start(stream) {
        socket.onmessage = ({ data }) => {
          if (typeof data === "string") resolve(new Response(body, JSON.parse(data)));
          else stream.enqueue(new Uint8Array(data));
        };
        socket.onclose = () => {
          signal.removeEventListener("abort", close);
          reject(new TypeError("The socket closed."));
          stream.close();
        };
      },
    });
  });
}

export async function* chunks(body?: ReadableStream<Uint8Array> | null) {
  // Safari cannot iterate over a stream.
  const reader = body?.getReader();
  for (let read = await reader?.read(); read?.value; read = await reader?.read()) yield read.value;
}

/** The JSON of each server-sent event. */
export async function* events<T>(body?: ReadableStream<Uint8Array> | null): AsyncGenerator<T> {
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const chunk of chunks(body)) {
    const lines = (unfinished + decoder.decode(chunk, { stream: true })).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
  }
}

const LONGEST_DELAY = 4000;

/** Runs `follow` again whenever it ends or fails, until the function that this returns is called. */
export function keepFollowing(follow: (signal: AbortSignal) => Promise<void>): () => void {
  const stop = new AbortController();
  (async () => {
    for (let delay = 250; !stop.signal.aborted; delay = Math.min(delay * 2, LONGEST_DELAY)) {
      const began = Date.now();
      await follow(stop.signal).catch(() => {});
      if (Date.now() - began > LONGEST_DELAY) delay = 250;
      await sleep(delay);
    }
  })();
  return () => stop.abort();
}
