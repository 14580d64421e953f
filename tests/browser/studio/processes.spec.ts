// Terminals, and services with their logs.

import { expect } from "@playwright/test";
import { status, test } from "./studio.ts";

test("a terminal survives a reload and a pause", async ({ page, studio, newProject }) => {
  const shop = await newProject("shop");
  await studio.open(shop, "terminal");
  // It asks where the cursor is, which a replay must not answer a second time.
  await studio.run("tea=sen; printf '\\e[6n'; read -sdR; echo $((6 * 7))");
  await expect(studio.screen).toContainText("42");
  await page.reload();
  await expect(studio.screen).toContainText("42");

  await studio.power("pause");
  await studio.is("paused");
  await studio.run('echo "$tea"cha');
  await expect(studio.screen).toContainText("sencha");
  await expect(studio.screen).not.toContainText(/\d+R/);
  await studio.is("running");

  await studio.button("New terminal").click();
  await expect(studio.screen).not.toContainText("sencha");
  await studio.run("exit");
  await expect(studio.button("Terminal 2")).toBeHidden();
  await expect(studio.screen).toContainText("sencha");
});

test("a service is declared, followed, stopped, and read while paused", async ({
  page,
  studio,
  newProject,
}) => {
  const shop = await newProject("shop");
  await studio.open(shop, "settings");
  await studio.button("Add a service").click();
  await studio.dialog.getByLabel("Name").fill("clock");
  await studio.dialog
    .getByLabel("Command")
    .fill('for n in $(seq 999); do echo "<i>$n</i>"; sleep .1; done');
  await studio.button("Save", studio.dialog).click();

  await studio.show("logs");
  const log = page.getByRole("log");
  await expect(log).toContainText("<i>8</i>");
  await studio.button("Stop clock").click();
  await expect(log).toContainText("[sablon] Stopped.");
  await studio.button("Start clock").click();
  await studio.button("Restart clock").click();
  await page.getByRole("searchbox").fill("starting");
  await expect(log.getByText("[sablon] Starting")).toHaveCount(3);

  await studio.show("settings");
  await shop.do("pause");
  await studio.is("paused");
  await studio.show("logs");
  await page.getByRole("searchbox").fill("<i>1<");
  await expect(log).toContainText("<i>1</i>");
  expect((await status(shop)).sandbox.state).toBe("paused");
});
