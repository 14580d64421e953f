// A page that is left open, and a project that is left for longer.

import { expect } from "@playwright/test";
import { npmCache, type Project, sablon, test } from "./sablon.ts";

async function state(project: Project): Promise<string> {
  return JSON.parse(await project.do("status", "--json")).sandbox.state;
}

test("a page that polls lets its sandbox pause, and the next click works", async ({
  page,
  newProject,
}) => {
  const shop = await newProject("shop");
  await shop.serveShop();
  await page.goto((await shop.preview()).href);
  await page.goto(new URL("/till", page.url()).href);
  await page.getByRole("button").click();
  await expect(page.locator("output")).toHaveText("1");

  await shop.do("set", "--pause-after", "2s");
  for (const sold of ["2", "3"]) {
    await expect.poll(() => state(shop)).toBe("paused");
    for (let refused = 0; refused < 10; refused++) {
      await page.waitForResponse((answer) => answer.status() === 503);
    }
    expect(await state(shop)).toBe("paused");
    await page.getByRole("button").click();
    await expect(page.locator("output")).toHaveText(sold);
  }

  await expect.poll(() => state(shop)).toBe("paused");
  // The browser takes our script for a person's gesture, until five seconds have passed.
  await page.evaluate(() => setTimeout(() => location.reload(), 5500));
  await page.waitForEvent("load");
  await expect(page.locator("h1")).toHaveText("The sandbox is paused");
  await page.locator("h1").click();
  await expect(page.getByRole("button")).toHaveText("Sell");
});

test("an archived Vite project comes back with no action but loading it", async ({
  page,
  newProject,
}) => {
  const offline = [
    "--env",
    "npm_config_cache=/workspace/packages",
    "--env",
    "npm_config_offline=true",
  ];
  const shop = await newProject(
    "shop",
    "--starter",
    "vite-react",
    ...offline,
    "--env",
    "npm_config_registry",
  );
  await sablon(["cp", npmCache, "shop:packages"]);
  await shop.do("exec", "--", "sed -i 's|<h1>.*</h1>|<h1>Kept</h1>|' src/App.tsx");
  await page.goto((await shop.preview()).href);
  await expect(page.locator("h1")).toHaveText("Kept");
  // So that the waiting page is sure to be seen.
  await shop.do("set", "--setup", "sleep 2");

  const { archive } = JSON.parse(await shop.do("archive", "--json"));
  expect(archive.left_out).toEqual(["workspace/node_modules"]);
  await page.goto(page.url());
  await expect(page.locator("h1")).toHaveText(/Restoring|setup command|Installing/);
  await expect(page.locator("h1")).toHaveText("Kept");
});
