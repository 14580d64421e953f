import { useMutation } from "@tanstack/react-query";
import { useMay } from "../account/me.tsx";
import { inForm } from "../api/cache.ts";
import { api, hasCode } from "../api/client.ts";
import type { Sandbox, Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { toast } from "../ui/Toasts.tsx";
import { useProject } from "./context.ts";

export type Action = Schemas["Action"];

export function actionLabel(action: Action, { state }: Sandbox): string {
  return t(action === "start" && state === "paused" ? "power.resume" : `power.${action}`);
}

/** Asks and does not wait: events tell how it goes. */
export function usePower() {
  const { id, attend } = useProject();
  const mayEdit = useMay("editor");
  return useMutation({
    mutationFn(action: Exclude<Action, "delete"> | "archive") {
      if (action === "start" || action === "restart") attend();
      const params = { path: { project: id }, query: { wait: false } };
      // A viewer is offered only to start it, which looking at it does too.
      return api.POST(`/api/v1/projects/{project}/sandbox/${mayEdit ? action : "open"}`, {
        params,
      });
    },
    meta: inForm,
    // The banner tells of a full region, or of a quota.
    onError: (error) => hasCode(error, "region_full", "quota_exceeded") || toast(error),
  });
}
