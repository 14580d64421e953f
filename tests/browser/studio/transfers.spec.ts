// A folder comes in, is duplicated, goes out as a zip, and comes in again.

import { mkdir, writeFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { Project, sablon } from "../sablon.ts";
import { inBothLanguages, sh, test } from "./studio.ts";

const SAID = {
  "en-US": {
    import: "Import",
    folder: "Choose a folder",
    zip: "Choose a zip",
    notZip: "it is not a zip",
    duplicate: "Duplicate",
    copy: "Thé 2 copy",
    code: "Download code",
    secrets: "May hold secrets",
    download: "Download",
  },
  "fr-FR": {
    import: "Importer",
    folder: "Choisir un dossier",
    zip: "Choisir un zip",
    notZip: "ce n'est pas un zip",
    duplicate: "Dupliquer",
    copy: "Thé 2 copie",
    code: "Télécharger le code (.zip)",
    secrets: "Peut contenir des secrets",
    download: "Télécharger",
  },
};

test.afterEach(async () => {
  for (const { name } of JSON.parse(await sablon(["list", "--json"]))) {
    await new Project(name).do("remove", "--yes");
  }
});

inBothLanguages((words) => {
  const said = SAID[words.locale as keyof typeof SAID];

  test("import, duplicate and download", async ({ page, studio }, info) => {
    const folder = info.outputPath("Thé (2)");
    await mkdir(folder, { recursive: true });
    await writeFile(`${folder}/index.html`, "<h1>Sencha</h1>");
    await writeFile(`${folder}/.env`, "KEY=hunter2");
    const bring = async (button: string, path: string) => {
      const choosing = page.waitForEvent("filechooser");
      await studio.button(button).click();
      await (await choosing).setFiles(path);
      await expect(studio.button(said.import, studio.dialog)).toBeEnabled();
      await studio.button(said.import, studio.dialog).click();
    };
    const fromMenu = async (project: string, name: string) => {
      await studio.button(project).click();
      await page.getByRole("menuitem", { name }).click();
    };
    const home = page.url();

    await studio.button(said.import).click();
    await bring(said.zip, `${folder}/index.html`);
    await expect(studio.dialog).toContainText(said.notZip);
    await bring(said.folder, folder);
    await expect(studio.app.locator("h1")).toHaveText("Sencha");

    await fromMenu("Thé 2", said.duplicate);
    await studio.button(said.duplicate, studio.dialog).click();
    await expect(studio.button(said.copy)).toBeVisible();
    await studio.is("running");
    expect(await sh(new Project(said.copy), "cat .env")).toBe("KEY=hunter2");

    await fromMenu(said.copy, said.code);
    await expect(studio.dialog.getByRole("listitem")).toHaveText([`.env${said.secrets}`]);
    await studio.isAccessible();
    const downloading = page.waitForEvent("download");
    await studio.button(said.download).click();
    await (await downloading).saveAs(info.outputPath("again.zip"));

    await page.goto(home);
    await new Project("Thé 2").do("stop");
    await studio.button(said.import).click();
    await bring(said.zip, info.outputPath("again.zip"));
    await studio.is("running");
    expect(await sh(new Project("again"), "ls -A")).toBe("index.html\n");
  });
});
