// Tells the server that somebody is working here. Only opening the page and real input do, so a
// tab that is left open neither keeps a sandbox awake nor undoes a pause.

import { type SyntheticEvent, useEffect, useEffectEvent, useRef, useState } from "react";
import { api } from "../api/client.ts";
import type { Sandbox } from "../api/types.ts";
import { isAsleep } from "./context.ts";

const THROTTLE_MS = 1000;
/** They take the user elsewhere, such as to another window. */
const PASSING_KEYS = ["Alt", "Control", "Meta", "Shift", "Tab"];

export type Attendance = ReturnType<typeof useAttendance>;

export function useAttendance(project: string, sandbox: Sandbox) {
  const asleep = isAsleep(sandbox);
  const [isAttended, setAttended] = useState(false);
  const toldAt = useRef(0);

  useEffect(() => {
    if (!asleep) return;
    setAttended(false);
    toldAt.current = 0;
  }, [asleep]);

  function open(): void {
    setAttended(true);
    if (Date.now() - toldAt.current < THROTTLE_MS) return;
    toldAt.current = Date.now();
    const params = { path: { project }, query: { wait: false } };
    // A refusal, such as a full region, comes as an event too.
    api.POST("/api/v1/projects/{project}/sandbox/open", { params }).catch(() => {});
  }

  // A tab that the browser restores in the background has not been opened by anyone yet.
  const arrive = useEffectEvent(open);
  useEffect(() => {
    if (!document.hidden) return arrive();
    const onShown = () => arrive();
    document.addEventListener("visibilitychange", onShown, { once: true });
    return () => document.removeEventListener("visibilitychange", onShown);
  }, []);

  /** Handlers for a part of the page. Input in one that only shows records wakes nothing. */
  function listen({ wakes }: { wakes: boolean }) {
    const onInput = (event: SyntheticEvent & { key?: string }) => {
      const isReal = event.isTrusted && !PASSING_KEYS.includes(event.key ?? "");
      if (isReal && (wakes || !asleep)) open();
    };
    return {
      onPointerDownCapture: onInput,
      onKeyDownCapture: onInput,
      onWheelCapture: onInput,
      onDropCapture: onInput,
    };
  }

  return { isAttended, open, listen, attend: () => setAttended(true) };
}
