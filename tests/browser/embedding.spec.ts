// Another site that the operator has listed uses the API and frames a preview, with third-party
// cookies blocked. One that is not listed does neither.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { expect } from "@playwright/test";
import { frame, read } from "./pages.ts";
import { isSecure, link, setting, studio, test } from "./sablon.ts";

const partner = setting("SABLON_ALLOWED_ORIGINS");
const stranger = partner.replace("partner", "stranger");
const api = `${studio}/api/v1/projects/shop`;

const sites = createServer((_, response) => {
  response.setHeader("content-type", "text/html").end("<!doctype html><body>");
});
test.beforeAll(() => once(sites.listen(Number(new URL(partner).port), "127.0.0.1"), "listening"));
test.afterAll(() => void sites.close());

/** What a command prints over a socket, or null if none opens. It runs in the page. */
function runOverSocket([url, token]: readonly [string, string]): Promise<string | null> {
  return new Promise((resolve) => {
    const socket = new WebSocket(url, ["sablon.token", token]);
    socket.onopen = () => socket.send(JSON.stringify({ command: "printf tea" }));
    socket.onmessage = async ({ data }) => resolve(await data.slice(1).text());
    socket.onerror = () => resolve(null);
  });
}

test("a listed site calls the API with a token alone", async ({ page, newProject }) => {
  const shop = await newProject("shop");
  const access = await readFile(`${setting("SABLON_DATA_DIR")}/client.json`, "utf8");
  const token: string = JSON.parse(access).token;
  const init = { headers: { authorization: `Bearer ${token}` }, credentials: "omit" } as const;
  await page.goto((await link(["login"])).href);

  await page.goto(partner);
  await read(page, `${api}/files/a.txt`, { ...init, method: "PUT", body: "milk" });
  expect(await read(page, `${api}/files/a.txt`, init)).toBe("milk");
  expect(await read(page, api)).toBeNull();
  expect(await page.evaluate(runOverSocket, [`${api}/exec`, token] as const)).toBe("tea");
  expect(await page.evaluate(runOverSocket, [`${api}/exec`, "wrong"] as const)).toBeNull();
  const events = await page.evaluateHandle(
    async ([url, init]) => (await fetch(url, init)).body?.pipeThrough(new TextDecoderStream()),
    [`${api}/events`, init] as const,
  );
  await shop.do("pause");
  const toldOfPause = await events.evaluate(async (stream) => {
    for await (const text of stream ?? []) if (text.includes("paused")) return true;
    return false;
  });
  expect(toldOfPause).toBe(true);

  await page.goto(stranger);
  expect(await read(page, api, init)).toBeNull();
  expect(await page.evaluate(runOverSocket, [`${api}/exec`, token] as const)).toBeNull();
});

if (isSecure) {
  test("a listed site frames a preview, with its login", async ({ page, newProject }) => {
    const shop = await newProject("shop");
    await shop.serveShop();
    const preview = await shop.preview();

    await page.goto(partner);
    const app = await frame(page, preview.href);
    await app.locator("input").fill("ada");
    await app.locator("button").click();
    await expect(app.locator("h1")).toHaveText("Hello, ada");
    const inside = await app.locator("h1").evaluate(async () => {
      // biome-ignore lint/suspicious/noDocumentCookie: it is the browser's refusal that is tested
      document.cookie = "third=1; samesite=none; secure";
      const socket = new WebSocket("/socket");
      const opens = await new Promise((resolve) => {
        [socket.onopen, socket.onerror] = [() => resolve(true), () => resolve(false)];
      });
      return { opens, isBlocked: !document.cookie.includes("third") };
    });
    expect(inside).toEqual({ opens: true, isBlocked: true });

    const till = await frame(page, `${preview.origin}/till`);
    await expect(till.locator("button")).toBeVisible();
    await shop.do("pause");
    await till.locator("button").click();
    await expect(till.locator("output")).toHaveText("1");

    expect((await page.goto(preview.origin))?.status()).toBe(401);
    await page.goto(stranger);
    await frame(page, preview.href);
    expect(page.frames().at(-1)?.url()).toMatch(/^chrome-error:/);
  });
}
