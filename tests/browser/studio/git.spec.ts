// From a repository to a project and back, against Git's own server in a network of its own.

import { expect } from "@playwright/test";
import { Project } from "../sablon.ts";
import { test } from "./forge.ts";
import { inBothLanguages, sh } from "./studio.ts";

const SAID = {
  "en-US": {
    import: "Import",
    address: "Or a Git repository's address",
    token: "Token",
    needsToken: "needs a token",
    git: "Git repository",
    unsafe: "exists nowhere else",
    safe: "All of the code is in the repository",
    message: "Commit message",
    commit: "Commit",
    push: /^Push/,
    pull: /^Pull/,
    diverged: "has commits that are not here",
    disconnect: "Disconnect",
    connect: "Connect",
    key: "deploy key",
  },
  "fr-FR": {
    import: "Importer",
    address: "Ou l'adresse d'un dépôt Git",
    token: "Jeton",
    needsToken: "demande un jeton",
    git: "Dépôt Git",
    unsafe: "n'existe qu'ici",
    safe: "Tout le code est dans le dépôt",
    message: "Message du commit",
    commit: "Valider",
    push: /^Envoyer/,
    pull: /^Récupérer/,
    diverged: "a des commits absents d'ici",
    disconnect: "Déconnecter",
    connect: "Connecter",
    key: "clé de déploiement",
  },
};

const shop = new Project("shop");

test.afterEach(() => shop.do("remove", "--yes"));

inBothLanguages((words) => {
  const said = SAID[words.locale as keyof typeof SAID];

  test("import a repository, commit, pull and push", async ({ page, studio, forge }) => {
    const { colleague, pushes } = forge;
    const { dialog } = studio;
    pushes("echo '<h1>Sencha</h1>' >index.html");

    await studio.button(said.import).click();
    await dialog.getByLabel(said.address).fill("http://203.0.113.10/shop.git");
    await studio.button(said.import, dialog).click();
    await expect(dialog).toContainText(said.needsToken);
    await dialog.getByLabel(said.token).fill("s3cret");
    await studio.button(said.import, dialog).click();
    await expect(studio.app.locator("h1")).toHaveText("Sencha");

    await sh(shop, "echo mine >note; echo A=b >.env");
    pushes("echo theirs >README");
    await studio.button("shop").click();
    const item = page.getByRole("menuitem", { name: said.git });
    await expect(item).toContainText(said.unsafe);
    await item.click();
    await expect(dialog.getByRole("listitem")).toHaveText([/^note/]);
    await dialog.getByLabel(said.message).fill("A note");
    await studio.isAccessible();
    await studio.button(said.commit).click();
    const push = dialog.getByRole("button", { name: said.push });
    await expect(push).toContainText("(1)");
    await push.click();
    await expect(dialog).toContainText(said.diverged);
    await dialog.getByRole("button", { name: said.pull }).click();
    await expect(push).toContainText("(2)");
    await push.click();
    await expect(dialog).toContainText(said.safe);
    expect(colleague("git pull -q origin trunk; git ls-files")).toBe("README\nindex.html\nnote\n");

    await studio.button(said.disconnect).click();
    await dialog.getByRole("textbox").fill("git@203.0.113.10:shop.git");
    await studio.button(said.connect).click();
    await expect(dialog).toContainText(said.key);
    await expect(dialog).toContainText(said.unsafe);
  });
});
