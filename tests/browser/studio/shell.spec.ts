// Around the projects: the list, the language, signing in and out, and access for all.

import { expect } from "@playwright/test";
import { link, studio as origin } from "../sablon.ts";
import { call, test } from "./studio.ts";

test("a long list is searched, and its badges are live", async ({ page, studio, newProject }) => {
  const names = Array.from({ length: 260 }, (_, index) => `filler ${index}`);
  const summer = await newProject("zèbre d'été");
  await Promise.all(names.map((name) => call(page, "POST", "/projects", { name })));
  try {
    await page.reload();
    await expect(page.getByText("261", { exact: true })).toBeVisible();
    expect(await page.getByRole("listitem").count()).toBeLessThan(40);
    await page.getByRole("searchbox").fill("ETE");
    const row = page.getByRole("listitem");
    await expect(row).toHaveText(/zèbre d'été.*Not started/);
    await summer.do("start");
    await expect(row).toContainText("Running");
    await studio.isAccessible();
  } finally {
    await Promise.all(
      names.map((name) => call(page, "DELETE", `/projects/${name}?confirm=${name}`)),
    );
  }
});

test("the language is switched and remembered, for the server's words too", async ({
  page,
  studio,
  newProject,
}) => {
  await newProject("shop");
  await studio.button("Preferences").click();
  await page.getByRole("menuitemradio", { name: "Français" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Projets");
  await page.reload();
  await expect(page.locator("html")).toHaveAttribute("lang", "fr");

  await studio.button("Nouveau projet").click();
  await expect(studio.dialog).toContainText("servis par Vite");
  for (const [name, refusal] of [
    ["shop", "Un projet nommé « shop » existe déjà."],
    ["<b>$&", "« <b>$& » n'est pas un nom valide"],
  ] as const) {
    await page.getByLabel("Nom").fill(name);
    await page.keyboard.press("Enter");
    await expect(studio.dialog.getByRole("alert")).toContainText(refusal);
  }
  await studio.isAccessible();
});

test("signing out ends the session, and a link works once", async ({ page, context, studio }) => {
  const cookies = await context.cookies();
  await studio.button("Preferences").click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page.getByText("Sign in to Sablon")).toBeVisible();
  await context.addCookies(cookies);
  await page.reload();
  await expect(page.getByText("Sign in to Sablon")).toBeVisible();

  const { href } = await link(["login"]);
  await page.goto(href);
  await expect(page).toHaveURL(`${origin}/`);
  expect((await page.goto(href))?.status()).toBe(401);
  await expect(page.getByText("This link has expired, or has been used")).toBeVisible();
});

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 375],
] as const) {
  test(`every panel is accessible, and fits: ${colorScheme}, ${width} px`, async ({
    page,
    studio,
    newProject,
  }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 720 });
    await studio.open(await newProject("shop", "--starter", "static"), "code");
    await studio.file("index.html").click();
    const panels = {
      code: studio.editor,
      terminal: studio.screen.getByText("$"),
      logs: page.getByRole("log"),
      usage: page.getByText("The project was made"),
      settings: studio.button("Edit dev"),
      preview: studio.app.locator("h1"),
    };
    for (const [panel, content] of Object.entries(panels)) {
      await studio.show(panel as keyof typeof panels);
      await expect(content).toBeVisible();
      await studio.isAccessible();
      await expect(page.locator("html")).toHaveJSProperty("scrollWidth", width);
    }
    await studio.button("Power").press("Enter");
    await expect(page.getByRole("menuitem", { name: "Pause" })).toBeFocused();
    await studio.isAccessible();
  });
}

test("panels are resized by pointer and by keyboard", async ({ page, studio, newProject }) => {
  await studio.open(await newProject("shop", "--starter", "static"), "logs");
  await studio.button("Show the assistant").click();
  const handle = page.getByRole("separator");
  await expect(studio.app.locator("h1")).toBeVisible();
  await handle.hover();
  await page.mouse.down();
  await page.mouse.move(8 + 1264 * 0.7, 300, { steps: 4 });
  await page.mouse.up();
  await handle.press("ArrowLeft");
  await page.reload();
  await expect(handle).toHaveAttribute("aria-valuenow", "68");
  expect((await page.getByRole("region", { name: "Logs" }).boundingBox())?.width).toBeCloseTo(
    1264 * 0.68,
    -1,
  );
});
