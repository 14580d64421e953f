// The app in its frame, and shared.

import { expect } from "@playwright/test";
import { sablon } from "../sablon.ts";
import { sh, test } from "./studio.ts";

test("the frame keeps a login, and takes an address, a width and a port", async ({
  page,
  context,
  studio,
  newProject,
}) => {
  const shop = await newProject("shop");
  await studio.open(shop);
  await expect(page.getByText("Nothing to preview yet")).toBeVisible();
  await shop.serveShop();
  await expect(page.getByLabel("Address")).toHaveValue("/login");
  await studio.app.getByRole("textbox").fill("Ada");
  await studio.app.getByRole("button").click();
  await expect(studio.app.locator("h1")).toHaveText("Hello, Ada");
  await expect(page.getByLabel("Address")).toHaveValue("/");

  await page.getByLabel("Address").fill("headers");
  await page.keyboard.press("Enter");
  await expect(studio.app.locator("body")).toContainText("user=Ada");
  const opening = context.waitForEvent("page");
  await page.getByRole("link", { name: "Open in a new tab" }).click();
  await expect((await opening).locator("body")).toContainText("user=Ada");
  await studio.button("Phone").click();
  await expect(page.locator("iframe")).toHaveJSProperty("offsetWidth", 390);

  await sh(shop, "echo '<h1>Docs</h1>' >index.html");
  await sablon(["service", "add", "shop", "docs", "--", "python", "-m", "http.server", "8080"]);
  await studio.button("Port 3000").click();
  await page.getByRole("menuitemradio", { name: "8080" }).click();
  await expect(studio.app.locator("h1")).toHaveText("Docs");
  await sh(shop, "echo '<h1>Manual</h1>' >index.html; touch -d '1 minute' index.html");
  await studio.button("Reload").click();
  await expect(studio.app.locator("h1")).toHaveText("Manual");
});

test("a link and a public port let a stranger in, until they are revoked", async ({
  browser,
  studio,
  newProject,
}) => {
  await studio.open(await newProject("shop", "--starter", "static"));
  await expect(studio.app.locator("h1")).toBeVisible();
  await studio.button("Share").click();
  for (const way of ["Create a link", "Make public"]) {
    await studio.button(way).click();
    const link = await studio.dialog.getByRole("textbox").inputValue();
    await expect(studio.dialog).toContainText("only on the machine that runs Sablon");
    await studio.isAccessible();

    const stranger = await browser.newPage();
    await stranger.goto(link);
    await expect(stranger.locator("h1")).toHaveText("Hello from a static site");
    await studio.button("Revoke").click();
    await expect(studio.dialog.getByRole("textbox")).toBeHidden();
    expect((await stranger.reload())?.status()).toBe(401);
    await stranger.close();
  }
});
