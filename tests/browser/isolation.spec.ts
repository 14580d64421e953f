// A project's page gets nothing from the cookies that the browser sends on its behalf. Each test
// also shows that the same calls work from the rightful origin.

import { expect, type Page } from "@playwright/test";
import { frame, opensSocket, postForm, read, runsScript } from "./pages.ts";
import { domain, isSecure, link, type Project, studio, test } from "./sablon.ts";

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

test("a project's page cannot plant a session, or show itself as the Studio", async ({
  page,
  context,
  newProject,
}) => {
  const blog = await newProject("blog");
  const origin = await visit(page, blog);
  const api = `${studio}/api/v1/projects/blog`;
  const status = async () => (await page.goto(api))?.status();
  await page.goto((await link(["login"])).href);
  const session = (await context.cookies(studio)).find(({ name }) => name.endsWith("-session"));
  const plant = async (value: string) => {
    await page.goto(origin);
    for (const name of ["", "__Host-", "__host-", "=__Host-", " __Host-", "\u2000__Host-"]) {
      for (const flags of ["path=/", "path=/; secure", "path=/api; secure"]) {
        const cookie = `${name}sablon-session=${value}; domain=${domain}; ${flags}`;
        await page.evaluate((cookie) => Reflect.set(document, "cookie", cookie), cookie);
      }
    }
  };

  await blog.do("exec", "--", "sh", "-c", "echo '<script>document.title = 1</script>' >a.html");
  const file = await page.evaluate(
    async (url) => (await fetch(url)).headers.get("content-security-policy"),
    `${api}/files/a.html`,
  );
  expect(file).toContain("sandbox");
  await page.goto(origin);
  await frame(page, studio);
  expect(page.frames().at(-1)?.url()).toMatch(/^chrome-error:/);

  // Over plain HTTP it can sign its visitor out, and have one who is signed out use its own session.
  expect(await status()).toBe(200);
  await plant("planted");
  expect(await status()).toBe(isSecure ? 200 : 401);
  await context.clearCookies({ domain });
  await plant(session?.value ?? "");
  expect(await status()).toBe(isSecure ? 401 : 200);
});

test("a name that a stranger has pointed at the server reaches nothing", async ({ page }) => {
  for (const path of ["/", "/api/v1/openapi.json", "/mcp"]) {
    expect((await page.goto(`http://rebound.test:7420${path}`))?.status()).toBe(403);
  }
  expect((await page.goto("http://127.0.0.1:7420/api/v1/openapi.json"))?.status()).toBe(200);
});
