// The language, which follows the browser until the user picks one.

import i18next from "i18next";
import { remembered } from "../lib/remembered.ts";
import { words } from "./words/index.ts";

export const LANGUAGES = { en: "English", fr: "Français" };
export type Language = keyof typeof LANGUAGES;
export type Word = keyof typeof words extends infer Key
  ? Key extends `${infer Plural}_${"one" | "other"}`
    ? Plural
    : Key
  : never;

const ofBrowser = navigator.languages.map((tag) => tag.slice(0, 2)).find((it) => it in LANGUAGES);
export const language = remembered("language", (ofBrowser ?? "en") as Language);

/** French puts a space before some marks, at which a line must not break. */
export function typesetFrench(text: string): string {
  return text.replace(/ ([:;?!»])/g, "\u00a0$1").replaceAll("« ", "«\u00a0");
}

function column(pick: (pair: readonly [string, string]) => string) {
  const entries = Object.entries(words).map(([key, pair]) => [key, pick(pair)]);
  return { translation: Object.fromEntries(entries) };
}

i18next.init({
  resources: { en: column(([en]) => en), fr: column(([, fr]) => typesetFrench(fr)) },
  initAsync: false,
  keySeparator: false,
  // React escapes what it shows.
  interpolation: { escapeValue: false },
});

/** `App` renders everything again when the language changes, so components need no hook. */
export function t(word: Word, values: Record<string, string | number> = {}): string {
  return i18next.t(word, { replace: values, count: values.count as number, lng: language.get() });
}
