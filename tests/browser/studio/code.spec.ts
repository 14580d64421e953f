// The code panel follows the sandbox, and loses nobody's text.

import { fileURLToPath } from "node:url";
import { expect } from "@playwright/test";
import { sh, test } from "./studio.ts";

test("an open file follows the sandbox, and a conflict is the user's to settle", async ({
  page,
  studio,
  newProject,
}) => {
  const shop = await newProject("shop");
  await studio.open(shop, "code");
  await sh(shop, "printf one >note");
  await studio.file("note").click();
  await expect(studio.editor).toHaveText("one");
  await sh(shop, "printf two >note");
  await expect(studio.editor).toHaveText("two");

  await page.keyboard.press("End");
  await page.keyboard.type(" mine");
  await sh(shop, "printf three >note");
  await expect(studio.banner).toContainText("changed in the sandbox");
  await page.keyboard.press("Control+s");
  await studio.isAccessible();
  expect(await sh(shop, "cat note")).toBe("three");
  await studio.button("Save my version").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  expect(await sh(shop, "cat note")).toBe("two mine");
});

test("a change that no watch reports is not overwritten either", async ({
  page,
  studio,
  newProject,
}) => {
  const shop = await newProject("shop");
  await sh(shop, "mkdir .cache; printf one >.cache/note");
  await studio.open(shop, "code");
  await studio.file(".cache").click();
  await studio.file("note").click();
  await studio.editor.fill("mine");
  await sh(shop, "printf two >.cache/note");
  await page.keyboard.press("Control+s");
  await studio.button("Discard my changes").click();
  await expect(studio.editor).toHaveText("two");
  expect(await sh(shop, "cat .cache/note")).toBe("two");
});

test("unsaved text outlives a pause, a stop and a reload, and is saved byte for byte", async ({
  page,
  studio,
  newProject,
}) => {
  const shop = await newProject("shop");
  const path = "'été #1?.txt'";
  await sh(shop, `printf '\\357\\273\\277a\\r\\nb\\r\\n' >${path}`);
  await studio.open(shop, "code");
  await studio.file("été #1?.txt").click();
  await studio.editor.press("Control+End");
  await page.keyboard.type("c\n");
  await shop.do("pause");
  await studio.is("paused");
  await page.keyboard.type("d");
  await studio.is("running");
  await shop.do("stop");
  await page.reload();
  await studio.is("running");
  await studio.button("Save").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  expect(await sh(shop, `cat ${path}`)).toBe("\ufeffa\r\nb\r\nc\r\nd");
});

test("files are made, found, moved, dropped in, shown and removed", async ({
  page,
  studio,
  newProject,
}) => {
  const shop = await newProject("shop");
  await sh(shop, "mkdir docs; seq 500 | sed s/^321$/needle/ >docs/long.txt");
  await studio.open(shop, "code");

  await page.getByRole("searchbox").fill("NEEDLE");
  await studio.button("321 needle").click();
  await expect(page.locator(".cm-activeLine")).toHaveText("needle");
  await expect(page.locator(".cm-activeLine")).toBeInViewport();
  await page.getByRole("searchbox").clear();

  await studio.button("New file").click();
  await page.getByLabel("Path").fill("docs/long.txt");
  await page.keyboard.press("Enter");
  await expect(studio.dialog).toContainText("something is already there");
  await page.getByLabel("Path").fill("src/<b>.py");
  await page.keyboard.press("Enter");
  await studio.file("<b>.py").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await page.getByLabel("Path").fill("src/main.py");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("textbox", { name: "src/main.py" })).toBeVisible();

  const dataTransfer = await page.evaluateHandle(async () => {
    const [canvas, transfer] = [new OffscreenCanvas(40, 30), new DataTransfer()];
    canvas.getContext("2d");
    transfer.items.add(new File([await canvas.convertToBlob()], "logo.png"));
    transfer.items.add(new File(["short"], "long.txt"));
    return transfer;
  });
  await studio.file("docs").dispatchEvent("drop", { dataTransfer });
  await expect(studio.dialog).toContainText("docs/long.txt");
  expect(await sh(shop, "wc -l <docs/long.txt")).toBe("500\n");
  await studio.button("Replace").click();
  await studio.file("logo.png").click();
  await expect(page.getByRole("img", { name: "logo.png" })).toHaveJSProperty("naturalWidth", 40);
  expect(await sh(shop, "cat docs/long.txt")).toBe("short");

  await page.getByRole("tree").press("Home");
  await page.keyboard.press("Delete");
  await studio.button("Delete", studio.dialog).click();
  await expect(page.getByRole("treeitem")).toHaveText(["src", "main.py"]);
});

test("a user's page is a download, and the Studio's cannot be framed", async ({
  page,
  studio,
  newProject,
}) => {
  await sh(await newProject("shop"), "echo '<script>alert(1)</script>' >page.html");
  const downloading = page.waitForEvent("download");
  await page.evaluate(() => location.assign("/api/v1/projects/shop/files/page.html"));
  expect((await downloading).suggestedFilename()).toBe("page.html");
  await expect(studio.button("New project")).toBeVisible();
  const policy = (await page.reload())?.headers()["content-security-policy"];
  expect(policy).toMatch(/script-src 'self';.*frame-ancestors 'none'/);
});

test("a whole folder is dropped in, and a file is picked", async ({ page, studio, newProject }) => {
  const shop = await newProject("shop");
  await studio.open(shop, "code");
  await expect(page.getByText("The workspace is empty.")).toBeVisible();
  const folder = fileURLToPath(new URL("../apps", import.meta.url));
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await session.send("Input.dispatchDragEvent", { type, x: 400, y: 300, data });
  }
  await expect(page.getByText(/\d files uploaded/)).toBeVisible();

  const choosing = page.waitForEvent("filechooser");
  await studio.button("Upload files").click();
  await (await choosing).setFiles(`${folder}/shop.ts`);
  await expect(studio.file("shop.ts")).toBeVisible();
  expect(await sh(shop, "cmp shop.ts apps/shop.ts && cat shop.ts")).toContain("Hello");
});
