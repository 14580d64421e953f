import { store } from "../lib/store.ts";

/** Counts the times that another panel has changed what the preview should show. */
export const reloads = store(0);

export const reloadPreview = () => reloads.set(reloads.get() + 1);
