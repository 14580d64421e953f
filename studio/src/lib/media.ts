import { type Store, store } from "./store.ts";

function matching(query: string): Store<boolean> {
  const media = matchMedia(query);
  const matches = store(media.matches);
  media.addEventListener("change", () => matches.set(media.matches));
  return matches;
}

/** There is room for two panels side by side. */
export const isWide = matching("(min-width: 1000px)");
export const isPhone = matching("(max-width: 720px)");
export const prefersDark = matching("(prefers-color-scheme: dark)");
