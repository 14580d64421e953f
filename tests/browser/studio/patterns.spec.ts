// A sentence that the server rewords would lose its details in French, with nobody noticing.

import { execSync } from "node:child_process";
import { expect, test } from "@playwright/test";
import { CLAUSES, SENTENCES } from "../../../studio/src/i18n/patterns/index.ts";

const holes = (pattern: string) => pattern.match(/\{\w+\}/g) ?? [];

test("each translated pattern is still something that the server says", () => {
  const sources = "cat starters/catalog.json $(find crates/*/src -name '*.rs')";
  const options = { cwd: new URL("../../..", import.meta.url), maxBuffer: 1 << 26 };
  const server = execSync(sources, options)
    .toString()
    .replace(/\\\n\s*/g, "");

  for (const [english, french] of Object.entries({ ...SENTENCES, ...CLAUSES })) {
    const phrases = english.split(/\{\w+\}|["`:.]|is not a valid name| while running /);
    const lost = phrases.map((it) => it.trim()).filter((it) => !server.includes(it));
    expect.soft(lost, english).toEqual([]);
    expect.soft(holes(english), french).toEqual(expect.arrayContaining(holes(french)));
  }
});
