// The Studio stays light and smooth.

import { expect, type Page } from "@playwright/test";
import { sablon } from "../sablon.ts";
import { sh, test } from "./studio.ts";

/** Gives a function that prints the longest that the page has been busy since. */
async function watchForStalls(page: Page): Promise<() => Promise<void>> {
  const tasks = await page.evaluateHandle(() => {
    const tasks: number[] = [];
    const note = (list: PerformanceObserverEntryList) =>
      tasks.push(...list.getEntries().map((it) => it.duration));
    new PerformanceObserver(note).observe({ type: "longtask" });
    return tasks;
  });
  return async () => {
    const longest = Math.max(0, ...(await tasks.jsonValue()));
    console.log(`The longest task over 50 ms: ${longest} ms`);
  };
}

test("a project's first load is under 300 kB", async ({ page, studio, newProject }) => {
  const shop = await newProject("shop", "--starter", "static");
  const session = await page.context().newCDPSession(page);
  await session.send("Network.enable");
  await session.send("Network.setCacheDisabled", { cacheDisabled: true });
  await studio.open(shop);
  await expect(studio.app.locator("h1")).toBeVisible();
  const bytes = await page.evaluate(() => {
    const loads = ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type));
    return loads.reduce((sum, load) => sum + (load as PerformanceResourceTiming).transferSize, 0);
  });
  console.log(`The first load: ${bytes} bytes`);
  expect(bytes).toBeGreaterThan(100_000);
  expect(bytes).toBeLessThan(300_000);
});

test("a folder of 50,000 files is all there, and smooth", async ({ page, studio, newProject }) => {
  const shop = await newProject("shop");
  await sh(shop, "mkdir many; cd many; seq 50000 | xargs touch");
  await studio.open(shop, "code");
  await expect(studio.file("many")).toBeVisible();
  const printStalls = await watchForStalls(page);
  await studio.file("many").click();
  await expect(studio.file("1")).toHaveAttribute("aria-setsize", "50000");
  for (let turns = 0; turns < 10; turns++) await page.mouse.wheel(0, 50_000);
  await page.getByRole("tree").press("End");
  await expect(studio.file("50000")).toBeInViewport();
  await sh(shop, "rm many/49999");
  await expect(studio.file("49999")).toBeHidden();
  expect(await page.getByRole("treeitem").count()).toBeLessThan(100);
  await printStalls();
});

test("a log of 100 MB is followed to its end, and smooth", async ({ page, studio, newProject }) => {
  const shop = await newProject("shop");
  const flood = "until [ -e go ]; do sleep .05; done; seq -f %099.0f 1000000; echo done";
  await sablon(["service", "add", "shop", "flood", "--", "sh", "-c", flood]);
  await studio.open(shop, "logs");
  const log = page.getByRole("log");
  await log.hover();
  const printStalls = await watchForStalls(page);
  await sh(shop, "touch go");
  await expect(log.getByText("Exited with code 0")).toBeInViewport();
  await expect(log).toContainText("01000000done");

  await page.mouse.wheel(0, -19 * 5000);
  await expect(log).toContainText("00994990");
  await studio.button("Back to the live output").click();
  await expect(log.getByText("Exited with code 0")).toBeInViewport();
  await printStalls();
});
