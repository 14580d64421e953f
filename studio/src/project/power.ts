import { useMutation } from "@tanstack/react-query";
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
  return useMutation({
    mutationFn(action: Exclude<Action, "delete"> | "archive") {
      if (action === "start" || action === "restart") attend();
      const params = { path: { project: id }, query: { wait: false } };
      return api.POST(`/api/v1/projects/{project}/sandbox/${action}`, { params });
    },
    meta: inForm,
    // The banner tells of a full region.
    onError: (error) => hasCode(error, "region_full") || toast(error),
  });
}
