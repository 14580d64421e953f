// Stores that outlive a reload.

import { type Store, store } from "./store.ts";

const stores = new Map<string, Store<unknown>>();
/** The keys whose latest value the browser had no room for. */
const unkept = new Set<string>();

/** In `localStorage`, every tab shares the value. In `sessionStorage`, each has its own. */
export function remembered<T>(key: string, initial: T, storage = localStorage): Store<T> {
  const known = stores.get(key);
  if (known) return known as Store<T>;

  const read = (): T => JSON.parse(storage.getItem(key) ?? "null") ?? initial;
  const memory = store(read());
  addEventListener("storage", (event) => event.key === key && memory.set(read()));
  const set = (value: T) => {
    memory.set(value);
    try {
      storage.setItem(key, JSON.stringify(value));
      unkept.delete(key);
    } catch {
      unkept.add(key);
    }
  };
  stores.set(key, { ...memory, set });
  return remembered(key, initial, storage);
}

/** Forgets every value whose key begins so. */
export function forget(prefix: string, storages = [localStorage, sessionStorage]): void {
  for (const storage of storages) {
    const keys = Object.keys(storage).filter((key) => key.startsWith(prefix));
    for (const key of keys) storage.removeItem(key);
  }
}

addEventListener("beforeunload", (event) => unkept.size > 0 && event.preventDefault());
