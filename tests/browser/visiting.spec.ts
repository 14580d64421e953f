// An app's pages, in a tab and in the Studio's frame.

import { expect } from "@playwright/test";
import { frame, read } from "./pages.ts";
import { domain, link, test } from "./sablon.ts";

test("the waiting page follows the sandbox, and turns into the app", async ({
  page,
  newProject,
}) => {
  const shop = await newProject("shop");
  const preview = await shop.preview("3000");
  await page.goto(preview.origin);
  await expect(page.locator("h1")).toHaveText("This preview is private");

  await page.goto(preview.href);
  await page.goto(`${preview.origin}/cart?item=tea`);
  await expect(page.locator("h1")).toHaveText("Waiting for the app");
  await shop.do("pause");
  await expect(page.locator("h1")).toHaveText("The sandbox is paused");

  await shop.serveShop();
  await expect(page.locator("h1")).toHaveText("Shop");
  await expect(page).toHaveURL(`${preview.origin}/cart?item=tea`);
});

test("redirects, cookies and a login work in the Studio's frame", async ({ page, newProject }) => {
  const shop = await newProject("shop");
  await shop.serveShop();
  const preview = await shop.preview();
  await page.goto((await link(["login"])).href);

  const app = await frame(page, preview.href);
  await app.getByRole("textbox").fill("Ada");
  await app.getByRole("button").click();
  await expect(app.locator("h1")).toHaveText("Hello, Ada");

  await page.goto(preview.origin);
  await expect(page.locator("h1")).toHaveText("Hello, Ada");
  const seen = (await read(page, "/headers")) ?? "";
  expect(JSON.parse(seen).cookie).toBe("user=Ada");
  expect(seen).not.toContain(preview.searchParams.get("token"));

  // Only where browsers have service workers.
  if (domain.endsWith(".localhost")) {
    await page.evaluate(async () => {
      await navigator.serviceWorker.register("/worker.js");
      await navigator.serviceWorker.ready;
    });
    await page.goto((await link(["login"])).href);
    await expect((await frame(page, preview.origin)).locator("h1")).toHaveText("Hello, Ada");
  }
});
