import { useMutation, useQuery } from "@tanstack/react-query";
import { Fingerprint } from "lucide-react";
import { useEffect } from "react";
import { inForm } from "../api/cache.ts";
import { api, data } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { useStore } from "../lib/store.ts";
import { Button } from "../ui/Button.tsx";
import { Refusal } from "../ui/Form.tsx";
import { Notice } from "../ui/Notice.tsx";
import { leaveForProvider, tripFailure } from "./trip.ts";

const NAMED_FAILURES = ["unauthorized", "forbidden", "already_exists", "not_found"] as const;

const readMethods = () => data(api.GET("/api/v1/sign-in"));

/** The host of the OpenID Connect provider, if there is one. */
export const useProvider = () =>
  useQuery({ queryKey: ["sign-in"], queryFn: readMethods, staleTime: Infinity }).data?.oidc;

function inWords(failure: string): string {
  const named = NAMED_FAILURES.find((it) => it === failure);
  if (named) return t(`provider.${named}`);
  return t(failure === "rate_limited" ? "error.rate_limited" : "error.provider_failed");
}

/** With the reason why the last trip to the provider failed, if it did. */
export function ProviderButton({ label, invitation }: { label: string; invitation?: string }) {
  const leaving = useMutation({ mutationFn: () => leaveForProvider(invitation), meta: inForm });
  const failure = useStore(tripFailure);
  useEffect(() => () => tripFailure.set(null), []);
  return (
    <>
      {failure && leaving.isIdle && <Notice tone="bad">{inWords(failure)}</Notice>}
      <Refusal error={leaving.error} />
      <Button icon={Fingerprint} busy={leaving.isPending} onClick={() => leaving.mutate()}>
        <span className="clip">{label}</span>
      </Button>
    </>
  );
}
