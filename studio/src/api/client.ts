// The API, typed from its OpenAPI document.

import createClient from "openapi-fetch";
import { store } from "../lib/store.ts";
import { currentTeam, TEAM_HEADER } from "./team.ts";
import type { Code, paths } from "./types.ts";

/** Of a route that offers several media types, the answer is typed as the JSON one. */
export const api = createClient<paths, "application/json" | "text/event-stream">();

export const isSignedOut = store(false);

/** The server's refusal. */
export class Problem extends Error {
  readonly code: Code;

  constructor(code: Code, detail: string) {
    super(detail);
    this.code = code;
  }
}

export function hasCode(error: unknown, ...codes: Code[]): boolean {
  return error instanceof Problem && codes.includes(error.code);
}

api.use({
  onRequest({ request: { headers } }) {
    if (!headers.has(TEAM_HEADER)) headers.set(TEAM_HEADER, currentTeam());
  },
  async onResponse({ response }) {
    if (response.ok) return;
    if (response.status === 401) isSignedOut.set(true);
    // A proxy in front of the server may answer with anything.
    const { code = "internal", detail = "" } = await response.json().catch(() => ({}));
    throw new Problem(code, detail);
  },
});

/** The body of an answer. Refusals have been thrown by then. */
export async function data<T>(call: Promise<{ data?: T }>): Promise<T> {
  return (await call).data as T;
}

/** Options for a route that takes raw bytes, which the document can only call a string. */
export const asBody = (bytes: Blob) => ({
  headers: { "Content-Type": "application/octet-stream" },
  body: "",
  bodySerializer: () => bytes,
});

/** The parameters of a route that names only a project. */
export const inProject = (project: string) => ({ params: { path: { project } } });
