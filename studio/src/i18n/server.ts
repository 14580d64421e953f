// The server speaks English. Its sentences are put into French one by one, by their patterns.

import { Problem } from "../api/client.ts";
import type { Code } from "../api/types.ts";
import { language, t, typesetFrench } from "./index.ts";
import { CLAUSES, SENTENCES } from "./patterns/index.ts";

const HOLE = /\{(\w+)\}/g;

function compile(patterns: Record<string, string>) {
  return Object.entries(patterns).map(([english, french]) => {
    // Only a full stop can have another sentence after it.
    const ending = english.endsWith(".") ? "(?: |$)" : "$";
    const literal = english.replace(/[.*+?^$()|[\]\\]/g, "\\$&");
    const matcher = new RegExp(`^${literal.replace(HOLE, "(?<$1>.*?)")}${ending}`, "s");
    return { matcher, french: typesetFrench(french) };
  });
}

const sentences = compile(SENTENCES);
const clauses = compile(CLAUSES);

/** Translates the start of the text, and gives what is left of it. */
function begin(text: string, patterns: typeof sentences): [string, string] | undefined {
  for (const { matcher, french } of patterns) {
    const match = matcher.exec(text);
    if (!match) continue;
    let isWhole = true;
    const filled = french.replace(HOLE, (_, name: string) => {
      // A hole whose name has a capital holds words of the server's, and any other the user's.
      const found = match.groups?.[name] ?? "";
      const value = /^[A-Z]/.test(name) ? begin(found, clauses)?.[0] : found;
      isWhole &&= value !== undefined;
      return value ?? "";
    });
    if (isWhole) return [filled, text.slice(match[0].length)];
  }
}

/** Undefined if some part of it has no translation. */
export function translate(text: string): string | undefined {
  if (language.get() === "en") return text;
  const [first, rest] = begin(text, sentences) ?? [];
  if (!rest) return first;
  const others = translate(rest);
  return others && `${first} ${others}`;
}

export function say(code: Code, message: string): string {
  return translate(message) || t(`error.${code}`);
}

export function explain(error: unknown): string {
  return error instanceof Problem ? say(error.code, error.message) : t("error.network");
}
