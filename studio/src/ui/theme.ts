import { prefersDark } from "../lib/media.ts";
import { remembered } from "../lib/remembered.ts";
import { store } from "../lib/store.ts";

export const THEMES = ["system", "light", "dark"] as const;
export const theme = remembered<(typeof THEMES)[number]>("theme", "system");
export const isDark = store(false);

function apply(): void {
  const dark = theme.get() === "system" ? prefersDark.get() : theme.get() === "dark";
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  isDark.set(dark);
}

apply();
theme.subscribe(apply);
prefersDark.subscribe(apply);
