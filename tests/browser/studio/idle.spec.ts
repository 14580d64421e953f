// A tab is not a user.

import { expect } from "@playwright/test";
import { sablon } from "../sablon.ts";
import { call, status, test } from "./studio.ts";

test("an open tab lets the sandbox pause and leaves it so, and acting resumes it", async ({
  page,
  studio,
  newProject,
}) => {
  const shop = await newProject("shop", "--starter", "vite-react");
  const ticking = "while sleep .1; do date +%N | tee clock; done";
  await sablon(["service", "add", "shop", "clock", "--", "sh", "-c", ticking]);
  await studio.open(shop, "terminal");
  await expect(studio.app.locator("h1")).toBeVisible();
  await studio.run("true");
  await studio.show("code");
  await studio.file("clock").click();
  await expect(studio.editor).not.toHaveText(await studio.editor.innerText());

  // Working here, though it saves nothing, outlasts the delay.
  await call(page, "PATCH", "/projects/shop", { pause_after: "3s" });
  for (let presses = 0; presses < 15; presses++) await page.keyboard.press("Home", { delay: 250 });
  const timeline = await page.evaluate(async () =>
    (await fetch("/api/v1/projects/shop/timeline")).text(),
  );
  expect(timeline).not.toContain('"paused"');

  // The editor goes on following the file, and the terminal and the frame stay connected.
  await studio.is("paused");
  await page.evaluate(() => {
    for (const type of ["offline", "online", "focus", "visibilitychange"]) {
      document.dispatchEvent(new Event(type, { bubbles: true }));
    }
  });
  await page.setViewportSize({ width: 1100, height: 600 });
  await page.mouse.move(400, 300);
  for (const panel of ["logs", "usage", "settings"] as const) await studio.show(panel);
  await page.waitForTimeout(2500);
  expect((await status(shop)).sandbox).toMatchObject({ state: "paused", cause: "idle" });

  await studio.app.getByRole("button").click();
  await studio.is("running");
  await studio.power("pause");
  await studio.is("paused");
  await studio.show("code");
  await studio.is("running");
});

test("more tabs than the browser has connections all stay live", async ({
  context,
  studio,
  newProject,
}) => {
  const shop = await newProject("shop", "--starter", "static");
  await studio.open(shop, "code");
  await studio.button("Show the preview alongside").click();
  const tabs = [];
  for (let count = 0; count < 6; count++) {
    const tab = await context.newPage();
    await tab.goto(studio.page.url().replace(/code$/, "logs"));
    await expect(tab.getByRole("log")).toContainText("Serving HTTP");
    tabs.push(tab);
  }
  await studio.power("stop");
  for (const tab of tabs)
    await expect(tab.getByRole("status", { name: "State" })).toHaveText("Off");
});
