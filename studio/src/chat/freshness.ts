// Not every dev server reloads its pages, so the preview is reloaded when the assistant looks at
// it or ends its turn. Only if something has changed, since a reload also wipes the page's errors.

import { useEffect, useRef } from "react";
import { reloadPreview } from "../preview/reloading.ts";
import type { Turn } from "./conversation.ts";

const CHANGING = ["write_file", "edit_file", "run_command", "manage_service"];

export function useFreshPreview(turn: Turn | undefined): void {
  const calls = turn?.steps.flatMap((step) => step.calls) ?? [];
  const changes = calls.filter((call) => call.outcome && CHANGING.includes(call.name)).length;
  const isLooking = calls.find((call) => !call.outcome)?.name === "check_preview";
  const isDue = turn?.state === "running" ? isLooking : !!turn?.after;
  const edition = changes > 0 && `${turn?.created_at} ${changes}`;
  const shown = useRef<string | false>(undefined);
  const isKnown = turn !== undefined;
  const isRunning = turn?.state === "running";
  useEffect(() => {
    // What had ended before this page was opened is in the preview already.
    if (isKnown) shown.current ??= !isRunning && edition;
    if (!isDue || !edition || shown.current === edition) return;
    shown.current = edition;
    reloadPreview();
  }, [isKnown, isRunning, isDue, edition]);
}
