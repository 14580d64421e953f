// A real OpenID Connect provider, at the address that `../run` has given the server.

import { once } from "node:events";
import Provider from "oidc-provider";
import { setting, studio } from "../sablon.ts";
import { emailOf } from "./people.ts";
import type { Studio } from "./studio.ts";

const issuer = new URL(setting("SABLON_OIDC_ISSUER"));
export const CALLBACK = `${studio}/sign-in/oidc`;

/** Anyone signs in to it as NAME, whose address it has verified, or as `NAME unverified`. */
export async function serveProvider(): Promise<() => void> {
  const provider = new Provider(issuer.origin, {
    clients: [
      {
        client_id: setting("SABLON_OIDC_CLIENT_ID"),
        client_secret: setting("SABLON_OIDC_CLIENT_SECRET"),
        redirect_uris: [CALLBACK],
      },
    ],
    pkce: { required: () => true },
    cookies: { keys: ["for the tests"] },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    findAccount(_, sub) {
      const [name = "", doubt] = sub.split(" ");
      const claims = {
        sub,
        name: name.toUpperCase(),
        email: emailOf(name),
        email_verified: !doubt,
      };
      return { accountId: sub, claims: () => claims };
    },
  });
  const server = provider.listen(Number(issuer.port), issuer.hostname);
  await once(server, "listening");
  return () => server.close().closeAllConnections();
}

/** Presses the Studio's button, and stops on the provider's page that asks for consent. */
export async function goToProvider(
  guest: Studio,
  login: string,
  button = `Continue with ${issuer.hostname}`,
): Promise<void> {
  const { page } = guest;
  await page.context().clearCookies({ domain: issuer.hostname });
  await guest.button(button).click();
  await page.locator("[name=login]").fill(login);
  await page.locator("[name=password]").fill("any");
  await page.keyboard.press("Enter");
  await guest.button("Continue").waitFor();
}

export async function throughProvider(
  guest: Studio,
  login: string,
  button?: string,
): Promise<void> {
  await goToProvider(guest, login, button);
  await guest.button("Continue").click();
}
