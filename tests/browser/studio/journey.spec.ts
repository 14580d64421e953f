// From no project to an edit on the screen, then each action of the power menu.

import { expect } from "@playwright/test";
import { Project } from "../sablon.ts";
import { inBothLanguages, sh, test } from "./studio.ts";

const shop = new Project("Thé vert");
test.afterEach(() => shop.do("remove", "--yes"));

inBothLanguages((words) => {
  const tag = words.locale === "en-US" ? "@everywhere" : [];

  test("create, edit, hot reload, and each power action", { tag }, async ({ page, studio }) => {
    await studio.button(words.newProject).click();
    await page.getByLabel(words.name).fill(shop.name);
    await studio.button(words.create).click();
    await studio.is("running");
    const counter = studio.app.getByRole("button");
    await counter.click();

    await studio.show("code");
    await studio.file("src").click();
    await studio.file("App.tsx").click();
    await studio.editor.getByText("Hello from Vite").click();
    await page.keyboard.press("End");
    await page.keyboard.insertText("<h2>Sencha</h2>");
    await page.keyboard.press("Control+s");
    await expect(studio.app.locator("h2")).toHaveText("Sencha");
    // The count lives in the page's memory, so only a hot reload keeps it.
    await expect(counter).toHaveText("Count: 1");

    const offers = async (...labels: string[]) => {
      await studio.button(words.power).click();
      await expect(page.getByRole("menuitem")).toHaveText(labels.map((it) => new RegExp(`^${it}`)));
      await page.keyboard.press("Escape");
    };
    const marker = () => sh(shop, "cat /tmp/marker || true");
    await sh(shop, "printf same >/tmp/marker");
    await offers(words.pause, words.restart, words.stop, words.delete);
    await studio.power("pause");
    await studio.is("paused");
    await offers(words.resume, words.restart, words.stop, words.delete);
    await studio.power("resume");
    await studio.is("running");
    expect(await marker()).toBe("same");

    await studio.power("restart");
    await expect(counter).toHaveText("Count: 0");
    expect(await marker()).toBe("");

    await studio.power("stop");
    await studio.is("off");
    await offers(words.start, words.delete);
    await studio.power("start");
    await expect(studio.app.locator("h2")).toHaveText("Sencha");

    await studio.power("delete");
    const confirm = studio.button(words.delete, studio.dialog);
    await expect(confirm).toBeDisabled();
    await studio.dialog.getByRole("textbox").pressSequentially(shop.name);
    await confirm.click();
    await studio.is("off");
    await page.reload();
    await studio.is("running");
    await expect(page.getByText(words.emptyTree)).toBeVisible();
  });
});
