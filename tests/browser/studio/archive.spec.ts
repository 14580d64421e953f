// To the archive, and back.

import { readdir, rm } from "node:fs/promises";
import { expect } from "@playwright/test";
import { setting } from "../sablon.ts";
import { call, inBothLanguages, sh, test } from "./studio.ts";

inBothLanguages((words) => {
  test("an archived project comes back, and a lost archive can be replaced", async ({
    page,
    studio,
    newProject,
  }) => {
    const shop = await newProject("shop");
    const fromMenu = async (name: string) => {
      await studio.button("shop").click();
      await page.getByRole("menuitem", { name }).click();
    };
    await sh(
      shop,
      "echo {} >package.json; mkdir node_modules; touch node_modules/a; echo kept >note",
    );
    await call(page, "PATCH", "/projects/shop", { install: "mkdir node_modules; sleep 1.5" });
    await studio.open(shop, "code");
    await studio.file("note").click();
    await studio.editor.fill("kept, and edited");

    await fromMenu(words.archiveNow);
    await studio.is("off");
    await expect(page.getByRole("banner")).toContainText(words.archived);
    await studio.show("settings");
    await expect(page.getByText("workspace/node_modules")).toBeVisible();

    await studio.show("code");
    await expect(page.getByRole("progressbar", { name: words.installing })).toBeVisible();
    await studio.is("running");
    await studio.editor.press("Control+s");
    await expect.poll(() => sh(shop, "cat note")).toBe("kept, and edited");

    const downloading = page.waitForEvent("download");
    await fromMenu(words.downloadAll);
    const copy = await (await downloading).path();
    await call(page, "PATCH", "/projects/shop", { install: "true" });
    await shop.do("archive");
    await loseArchives();
    await studio.open(shop, "code", "failed");
    await expect(studio.banner).toContainText(words.archiveMissing);

    const choosing = page.waitForEvent("filechooser");
    await studio.button(words.supply).click();
    await (await choosing).setFiles(copy);
    await studio.is("running");
    await expect(studio.editor).toHaveText("kept, and edited");
  });
});

async function loseArchives(): Promise<void> {
  const folder = `${setting("SABLON_DATA_DIR")}/archives`;
  const zips = (await readdir(folder, { recursive: true })).filter((it) => it.endsWith(".zip"));
  for (const zip of zips) await rm(`${folder}/${zip}`);
}
