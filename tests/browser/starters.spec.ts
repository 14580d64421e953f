// From `sablon new` to an edit on the screen, with stock dev servers.

import { expect, type Page } from "@playwright/test";
import { type Project, test } from "./sablon.ts";

async function retitle(project: Project, file: string, title: string): Promise<void> {
  await project.do("exec", "--", "sed", "-i", `s|<h1>.*</h1>|<h1>${title}</h1>|`, file);
}

/** The counter lives in the page's memory, so only a hot reload keeps it. */
async function editsShowByHotReload(page: Page, project: Project, file: string): Promise<void> {
  const socket = page.waitForEvent("websocket").then((it) => it.waitForEvent("framereceived"));
  const link = await project.preview();
  await page.goto(link.href);
  await socket;
  await expect(page).toHaveURL(`${link.origin}/`);

  const [title, counter] = [page.locator("h1"), page.getByRole("button").first()];
  const untouched = await counter.innerText();
  // A page that the server rendered ignores clicks until it has hydrated.
  await expect(async () => {
    await counter.click();
    await expect(counter).not.toHaveText(untouched, { timeout: 1000 });
  }).toPass();
  const count = await counter.innerText();

  // On a loaded machine, Next.js has missed an edit that came just as the page began to listen.
  let edits = 0;
  await expect(async () => {
    await retitle(project, file, `Edited ${++edits}`);
    await expect(title).toContainText("Edited", { timeout: 15_000 });
  }).toPass();
  await expect(counter).toHaveText(count);

  await project.do("pause");
  await retitle(project, file, "Edited after a pause");
  await expect(title).toHaveText("Edited after a pause");
  await expect(counter).toHaveText(count);
}

test("Vite reloads hot, across a pause too", async ({ page, newProject }) => {
  const shop = await newProject("shop", "--starter", "vite-react");
  await editsShowByHotReload(page, shop, "src/App.tsx");
});

test("Next.js reloads hot, and runs a server action", async ({ page, newProject }) => {
  const shop = await newProject("shop", "--starter", "next");
  await shop.put("order.tsx", "app/order/page.tsx");
  await editsShowByHotReload(page, shop, "app/page.tsx");

  await page.goto(new URL("/order", page.url()).href);
  await page.getByRole("textbox").fill("tea");
  await page.getByRole("button", { name: "Order" }).click();
  await expect(page.locator("output")).toHaveText("tea on linux");
});
