// A project's page gets nothing from the cookies that the browser sends on its behalf. Each test
// also shows that the same calls work from the rightful origin.

import { expect, type Page } from "@playwright/test";
import { frame, opensSocket, postForm, read, runsScript } from "./pages.ts";
import { link, type Project, studio, test } from "./sablon.ts";

async function visit(page: Page, project: Project): Promise<string> {
  await project.serveShop();
  const preview = await project.preview();
  await page.goto(preview.href);
  await expect(page.locator("h1")).toHaveText("Log in");
  return preview.origin;
}

test("a project's page cannot call the API", async ({ page, context, newProject }) => {
  const blog = await newProject("blog");
  await visit(page, blog);
  const studioPage = await context.newPage();
  await studioPage.goto((await link(["login"])).href);
  const api = `${studio}/api/v1/projects/blog`;
  const pause = `${api}/sandbox/pause`;
  const state = async () => JSON.parse((await read(studioPage, api)) ?? "").sandbox.state;

  expect(await read(page, api)).toBeNull();
  await read(page, pause, { method: "POST", mode: "no-cors" });
  expect(await opensSocket(page, `${api}/exec`)).toBe(false);
  expect(await runsScript(page, `${api}/files/shop.mts`)).toBe(false);
  expect([401, 403]).toContain(await postForm(page, pause));
  expect(await state()).toBe("running");

  expect(await opensSocket(studioPage, `${api}/exec`)).toBe(true);
  await read(studioPage, pause, { method: "POST" });
  expect(await state()).toBe("paused");
});

test("a project's page cannot touch another's preview", async ({ page, context, newProject }) => {
  const shopPage = await context.newPage();
  const shop = await visit(shopPage, await newProject("shop"));
  const blog = await visit(page, await newProject("blog"));
  const secret = `${shop}/secret.js`;

  // This also puts the secret in the cache that the two pages share.
  expect(await read(shopPage, secret)).toContain("recipe");
  expect(await runsScript(shopPage, secret)).toBe(true);
  expect(await opensSocket(shopPage, `${shop}/socket`)).toBe(true);
  expect(await read(shopPage, "/reached")).toContain("UPGRADE /socket");

  expect(await runsScript(page, secret)).toBe(false);
  expect(await read(page, secret, { credentials: "omit" })).toBeNull();
  expect(await read(page, `${shop}/stolen`)).toBeNull();
  await read(page, `${shop}/stolen`, { mode: "no-cors" });
  await read(page, `${shop}/stolen`, { mode: "no-cors", method: "POST", body: "tea" });
  expect(await opensSocket(page, `${shop}/stolen`)).toBe(false);
  expect(await postForm(page, `${shop}/stolen`)).toBe(403);
  expect(await read(shopPage, "/reached")).not.toContain("stolen");

  await page.goto(blog);
  await expect((await frame(page, `${blog}/login`)).locator("h1")).toHaveText("Log in");
  await frame(page, `${shop}/login`);
  expect(page.frames().at(-1)?.url()).toMatch(/^chrome-error:/);
});
