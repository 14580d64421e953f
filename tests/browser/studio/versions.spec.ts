// Saving a version, and going back and forward under a running dev server.

import { expect } from "@playwright/test";
import { inBothLanguages, sh, test } from "./studio.ts";

const SAID = {
  "en-US": {
    saveOne: "Save a version",
    save: "Save",
    unchanged: "Nothing has changed",
    back: "Go back to it",
    forward: "Go forward to it",
    present: "Before going back",
  },
  "fr-FR": {
    saveOne: "Enregistrer une version",
    save: "Enregistrer",
    unchanged: "Rien n'a changé",
    back: "Y revenir",
    forward: "La rétablir",
    present: "Avant le retour en arrière",
  },
};

inBothLanguages((words) => {
  const said = SAID[words.locale as keyof typeof SAID];

  test("the preview follows a version", async ({ page, studio, newProject }) => {
    const shop = await newProject("shop", "--starter", "vite-react");
    const save = async (label: string) => {
      await studio.button(said.saveOne).click();
      await studio.dialog.getByRole("textbox").fill(label);
      await studio.button(said.save, studio.dialog).click();
      await expect(studio.dialog).toBeHidden();
    };
    const entry = (name: string) => page.getByRole("listitem").filter({ hasText: name });
    await studio.open(shop, "versions");
    await save("<b>Starter</b>");
    await save("Again");
    await expect(page.getByText(said.unchanged)).toBeVisible();

    const [title, counter] = [studio.app.locator("h1"), studio.app.getByRole("button")];
    await counter.click();
    await expect(counter).toHaveText("Count: 1");
    await sh(shop, "sed -i 's/Hello from Vite/Sencha/' src/App.tsx");
    await expect(title).toContainText("Sencha");
    await entry("<b>Starter</b>").click();
    await studio.button(said.back).click();
    await expect(title).toContainText("Hello from Vite");

    await entry(said.present).click();
    await expect(page.locator("del")).toContainText("Hello from Vite");
    await expect(page.locator("ins")).toContainText("Sencha");
    await studio.isAccessible();
    await studio.button(said.forward).click();
    await expect(title).toContainText("Sencha");
    // The Studio reloads the page, since not every dev server would.
    await expect(counter).toHaveText("Count: 0");
  });
});
