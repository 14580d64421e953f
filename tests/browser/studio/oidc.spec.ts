// Signing in through an OpenID Connect provider.

import { expect } from "@playwright/test";
import { studio as origin, sablon } from "../sablon.ts";
import { emailOf, invite, isSignedInAs, signIn, signOut, signUp } from "./people.ts";
import { CALLBACK, goToProvider, serveProvider, throughProvider } from "./provider.ts";
import { test } from "./studio.ts";

let stopProvider: () => void;
test.beforeAll(async () => {
  stopProvider = await serveProvider();
});
test.afterAll(() => stopProvider());

test("an invitation's link makes an account, whatever address the provider has", async ({
  stranger,
}) => {
  const guest = await stranger();
  await guest.page.goto(await invite("olga", "editor"));
  await throughProvider(guest, "elsewhere unverified");
  await isSignedInAs(guest, "olga");
  await expect(guest.page).toHaveURL(`${origin}/`);

  // The browser still has the cookie of a session that has ended.
  const cookies = await guest.page.context().cookies();
  await signOut(guest);
  await guest.page.context().addCookies(cookies);
  await guest.page.goto(`${origin}/account`);
  await throughProvider(guest, "elsewhere unverified");
  await expect(guest.field("Your name")).toHaveValue("ELSEWHERE");
});

test("without a link, it takes an invitation and a verified address", async ({ stranger }) => {
  const guest = await stranger();
  await invite("vera", "viewer");
  await guest.page.goto(`${origin}/team`);
  for (const login of ["uninvited", "vera unverified"]) {
    await throughProvider(guest, login);
    await expect(guest.banner).toContainText("No invitation waits");
  }
  await throughProvider(guest, "vera");
  await isSignedInAs(guest, "vera");
  await expect(guest.page.getByRole("main")).toContainText("Your role here is Viewer");
});

test("a matching address opens an account only once its user has connected it", async ({
  stranger,
}) => {
  const guest = await stranger();
  await signUp(guest, "paul", await invite("paul", "editor"));
  await signOut(guest);
  await guest.page.goto(`${origin}/account`);
  const isRefused = async () => {
    await throughProvider(guest, "paul");
    await expect(guest.banner).toContainText("An account has this address");
  };
  await isRefused();
  // Any team's owner can make an invitation wait for that address.
  await sablon(["admin", "add-team", "lure"]);
  await invite("paul", "viewer", "lure");
  await isRefused();

  await signIn(guest, "paul");
  await throughProvider(guest, "paul", "Connect");
  await expect(guest.page.getByText("Connected", { exact: true })).toBeVisible();
  await signOut(guest);
  await throughProvider(guest, "paul");
  await isSignedInAs(guest, "paul");
  expect(await sablon(["team", "members", "--team", "lure"])).not.toContain(emailOf("paul"));
});

test("a callback works once, with its own state, in the browser that began", async ({
  stranger,
}) => {
  const [guest, other] = [await stranger(), await stranger()];
  const context = guest.page.context();
  await invite("rita", "viewer");
  await guest.page.goto(origin);
  await goToProvider(guest, "rita");
  // Consent is given outside the page, to hold the callback before any browser follows it.
  const form = (await guest.page.locator("form").getAttribute("action")) ?? "";
  let callback = new URL(form, guest.page.url()).href;
  for (let method = "POST"; !callback.startsWith(CALLBACK); method = "GET") {
    const form = method === "POST" ? { prompt: "consent" } : undefined;
    const answer = await context.request.fetch(callback, { method, form, maxRedirects: 0 });
    callback = new URL(answer.headers().location ?? "", callback).href;
  }
  const ticket = await context.cookies(origin);
  const follow = async (address: string) => {
    await context.addCookies(ticket);
    await guest.page.goto(address);
  };

  await other.page.goto(callback);
  await expect(other.banner).toContainText("began in another browser");
  await follow(callback.replace("state=", "state=0"));
  await expect(guest.banner).toContainText("began in another browser");
  await follow(callback);
  await isSignedInAs(guest, "rita");

  await signOut(guest);
  await guest.page.goto(callback);
  await expect(guest.banner).toContainText("began in another browser");
  await follow(callback);
  await expect(guest.banner).toContainText("The identity provider failed");
  await expect(guest.button("Sign in")).toBeVisible();
});
