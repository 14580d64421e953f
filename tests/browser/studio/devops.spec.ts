// From a repository's address to a live app, by the DevOps agent.

import { expect } from "@playwright/test";
import { Model } from "../model.ts";
import { Project } from "../sablon.ts";
import { test as base } from "./forge.ts";

const test = base.extend<{ model: Model }>({ model: ({ studio: _ }, use) => Model.serving(use) });

test.use({ locale: "fr-FR" });
test.afterEach(() => new Project("salon").do("remove", "--yes"));

test("the agent asks, deploys and reports", async ({ page, context, studio, forge, model }) => {
  forge.pushes("echo '<h1>Sencha</h1>' >index.html");
  await model.connect();
  await page.reload();
  await studio.button("Déployer avec l'agent DevOps").click();
  await studio.dialog.getByLabel("Nom").fill("salon");
  await studio.dialog.getByLabel("Dépôts").fill("http://203.0.113.10/shop.git#trunk\n");
  await studio.dialog.getByLabel("Jeton").fill("s3cret");
  await model.will(
    { text: "Je lis le dépôt.", calls: [["read_file", { path: "shop/index.html" }]] },
    { calls: [["ask_for_variables", { variables: [{ name: "CITY", purpose: "La ville." }] }]] },
    { calls: [["deploy", { services: [{ name: "web", folder: "shop", variables: ["CITY"] }] }]] },
    { text: "Le site est **en ligne**." },
  );
  await studio.button("Déployer").click();

  await page.getByLabel("CITY").fill("Nantes");
  await expect(page.getByText("Je lis le dépôt.")).toBeVisible();
  await studio.isAccessible();
  await studio.button("Enregistrer et continuer").click();
  await expect(page.getByRole("status", { name: "État" })).toHaveText("Déployé");
  await expect(page.getByText("Le site est en ligne.")).toBeVisible();
  await expect(page.getByText("Leur code a été supprimé.")).toBeVisible();
  await studio.isAccessible();

  const opening = context.waitForEvent("page");
  await page.getByRole("link", { name: /^http:..salon-/ }).click();
  await expect((await opening).locator("h1")).toHaveText("Sencha");
  await studio.button("Applications").click();
  await expect(page.getByText("CITY")).toBeVisible();
});
