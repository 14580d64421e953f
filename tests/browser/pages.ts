// What one page can try on another origin.

import type { FrameLocator, Page } from "@playwright/test";

/** Adds a frame, and waits until it has loaded or been refused. */
export async function frame(page: Page, url: string): Promise<FrameLocator> {
  await page.evaluate(
    (src) =>
      new Promise((onload) => {
        document.body.append(Object.assign(document.createElement("iframe"), { src, onload }));
      }),
    url,
  );
  return page.locator("iframe").last().contentFrame();
}

/** The body, or null if the browser keeps it from the page. */
export function read(page: Page, url: string, init: RequestInit = {}): Promise<string | null> {
  return page.evaluate(
    ([url, init]) =>
      fetch(url, { credentials: "include", ...init }).then(
        (response) => (response.type === "opaque" ? null : response.text()),
        () => null,
      ),
    [url, init] as const,
  );
}

export function runsScript(page: Page, url: string): Promise<boolean> {
  return page.addScriptTag({ url }).then(
    () => true,
    () => false,
  );
}

export function opensSocket(page: Page, url: string): Promise<boolean> {
  return page.evaluate(
    (url) =>
      new Promise<boolean>((resolve) => {
        const socket = new WebSocket(url);
        socket.onopen = () => resolve(true);
        socket.onerror = () => resolve(false);
      }),
    url,
  );
}

/** Submits a form in the tab itself, and gives the answer's status. */
export async function postForm(page: Page, url: string): Promise<number> {
  const answer = page.waitForResponse(url);
  await page.evaluate((action) => {
    const form = Object.assign(document.createElement("form"), { action, method: "post" });
    document.body.appendChild(form).submit();
  }, url);
  await page.waitForURL(url);
  return (await answer).status();
}
