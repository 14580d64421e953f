// Publishing from the Studio: the checks, the plan, the log as it comes, and the history.

import { expect } from "@playwright/test";
import { studio as origin } from "../sablon.ts";
import { inBothLanguages, sh, test } from "./studio.ts";

const en = {
  publish: "Publish",
  secret: /A secret would become public.*The value of API_KEY is in chat\.js/,
  copy: "Copy it",
  address: "Public address",
  build: "Build",
  cancel: "Cancel",
  cancelled: "Publishing was cancelled.",
  failed: /Release 3 did not go live.*The build command failed with code 9/,
  putBack: "Put back",
  domain: "A domain of yours",
  notADomain: /"https:\/\/shop" is not a domain/,
  record: "Value of the CNAME record",
  remove: "Remove",
  unpublish: "Unpublish",
  gone: "No app is published here",
};
const fr: typeof en = {
  publish: "Publier",
  secret: /Un secret deviendrait public.*La valeur de API_KEY figure dans chat\.js/,
  copy: "La copier",
  address: "Adresse publique",
  build: "Construction",
  cancel: "Annuler",
  cancelled: "La publication a été annulée.",
  failed: /La publication 3 n'a pas été mise en ligne.*de construction a échoué avec le code 9/,
  putBack: "Remettre en ligne",
  domain: "Un de vos domaines",
  notADomain: /https:\/\/shop\s» n'est pas un domaine/,
  record: "Valeur de l'enregistrement CNAME",
  remove: "Retirer",
  unpublish: "Mettre hors ligne",
  gone: "Aucune application n'est publiée ici",
};

inBothLanguages(({ locale }) => {
  const words = locale.startsWith("fr") ? fr : en;

  test("a site is checked, published, changed, put back and unpublished", async ({
    page,
    studio,
    newProject,
  }) => {
    const shop = await newProject("shop");
    await sh(
      shop,
      "echo first >index.html; echo sk-4f9a1c77e2 >chat.js; echo API_KEY=sk-4f9a1c77e2 >.env",
    );
    await page.goto(`${origin}/projects/shop/publish`);
    const publish = studio.button(words.publish);
    await expect(page.getByRole("main")).toContainText(words.secret);
    await publish.click();
    await expect(studio.banner).toContainText(words.secret);
    await studio.isAccessible();
    await sh(shop, "rm chat.js");
    await studio.button(words.copy).click();
    await publish.click();

    const visitor = await page.context().newPage();
    const address = await page
      .getByRole("textbox", { name: words.address, exact: true })
      .inputValue();
    const shows = (text: string) =>
      expect(async () => {
        await visitor.goto(address);
        expect(await visitor.textContent("body")).toContain(text);
      }).toPass();
    await shows("first");
    await page.bringToFront();

    await studio.submit({ [words.domain]: "https://shop" });
    await expect(studio.banner).toContainText(words.notADomain);
    await studio.submit({ [words.domain]: "Shop.Example.com" });
    await expect(studio.field(words.record)).toHaveValue(new URL(address).hostname);
    await studio.button(`${words.remove} shop.example.com`).click();
    await studio.button(words.remove, studio.dialog).click();
    await expect(studio.field(words.record)).toBeHidden();

    const publishWith = async (command: string) => {
      const field = page.getByRole("textbox", { name: words.build, exact: true });
      await field.fill(command);
      const saved = page.waitForResponse((it) => it.request().method() === "PATCH");
      await field.press("Enter");
      await saved;
      await publish.click();
    };
    await publishWith("echo key $API_KEY; sleep 600");
    await expect(page.getByRole("log")).toContainText("key [API_KEY]");
    await studio.button(words.cancel).click();
    await expect(studio.banner).toContainText(words.cancelled);
    await publishWith("exit 9");
    await expect(studio.banner).toContainText(words.failed);
    await studio.isAccessible();
    await publishWith("echo second >index.html");
    await shows("second");

    await page.bringToFront();
    await studio.button(words.putBack).click();
    await shows("first");
    await page.bringToFront();
    await studio.button(words.unpublish).click();
    await studio.button(words.unpublish, studio.dialog).click();
    await shows(words.gone);
  });
});
