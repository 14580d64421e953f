import { useEffect, useState } from "react";

export const sleep = (ms: number) => new Promise<void>((wake) => setTimeout(wake, ms));

/** The value, once it has stayed the same for that long. */
export function useSettled<T>(value: T, ms: number, initial = value): T {
  const [settled, setSettled] = useState(initial);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}
