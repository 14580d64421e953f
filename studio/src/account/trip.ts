// The trip to the OpenID Connect provider. The server ends it at `/`, so the tab remembers where
// it was.

import { api, data } from "../api/client.ts";
import { load } from "../api/team.ts";
import { t } from "../i18n/index.ts";
import { store } from "../lib/store.ts";
import { toast } from "../ui/Toasts.tsx";

const KEY = "trip";

/** The code of the error that the trip has ended in. */
export const tripFailure = store<string | null>(null);

export async function leaveForProvider(invitation?: string): Promise<void> {
  const { url } = await data(api.POST("/api/v1/sign-in/oidc", { body: { invitation } }));
  const here = location.pathname === "/sign-in" ? "/" : location.href;
  // An invitation that has made an account is spent.
  sessionStorage.setItem(KEY, JSON.stringify({ failed: here, done: invitation ? "/" : here }));
  await load(url);
}

/** Before the first page is shown. */
export function comeBack(): void {
  const trip = JSON.parse(sessionStorage.getItem(KEY) ?? "null");
  sessionStorage.removeItem(KEY);
  if (location.pathname !== "/") return;
  const failure = new URLSearchParams(location.search).get("sign_in_failed");
  // No trip to the provider ends so: a sign-in link was refused.
  if (failure === "conflict") toast(t("link.foreign"));
  else tripFailure.set(failure);
  if (trip || failure) history.replaceState(null, "", trip?.[failure ? "failed" : "done"] ?? "/");
}
