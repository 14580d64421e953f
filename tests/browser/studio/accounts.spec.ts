// People other than the administrator: how they get in, and what their roles let them see.

import { expect } from "@playwright/test";
import { link, studio as origin, sablon } from "../sablon.ts";
import { emailOf, invite, isSignedInAs, PASSWORD, signIn, signOut, signUp } from "./people.ts";
import { sh, test } from "./studio.ts";
import { LANGUAGES } from "./words.ts";

test("someone who is invited as a viewer signs in, and is offered nothing that is refused", async ({
  studio,
  stranger,
  newProject,
}) => {
  const shop = await newProject("shop", "--starter", "static");
  await studio.page.getByRole("link", { name: "Team" }).click();
  await studio.button("Invite someone").click();
  await studio.field("Role").selectOption("Viewer");
  await studio.submit({ Email: emailOf("vic") });
  const invitation = await studio.dialog.getByRole("textbox", { name: "link" }).inputValue();

  const guest = await stranger();
  const { page } = guest;
  const refused: string[] = [];
  page.on("response", (it) => it.status() === 403 && refused.push(it.url()));
  await page.goto(invitation);
  await expect(page.getByRole("main")).toContainText(/Join admin.*the role Viewer/);
  await guest.isAccessible();
  await signUp(guest, "vic", invitation);
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
  await signOut(guest);

  await page.goto(`${origin}/projects/shop/code`);
  await signIn(guest, "vic", "not the password");
  await expect(guest.banner).toHaveText("The email address or the password is wrong.");
  await signIn(guest, "vic");
  await expect(guest.app.locator("h1")).toBeVisible();
  await guest.file("index.html").click();
  await guest.editor.pressSequentially("scribble");
  await expect(guest.editor).toContainText("<html");
  await expect(guest.editor).not.toContainText("scribble");
  await guest.isAccessible();

  await sablon(["versions", "shop", "save", "First"]);
  const tabs = page.getByRole("navigation").getByRole("link");
  await expect(tabs).toHaveText(["Preview", "Code", "Logs", "Versions", "Publish", "Usage"]);
  const changes = /^(Power|Share|New file|Upload|Save|Send|Stop|Restart|Go back|Publish|Connect)/;
  for (const [tab, content] of [
    ["Code", "View only"],
    ["Logs", "[sablon] Starting"],
    ["Versions", "index.html"],
    ["Publish", "Nothing is published."],
  ] as const) {
    await tabs.filter({ hasText: tab }).click();
    await expect(page.getByRole("region", { name: tab }).first()).toContainText(content);
    await expect(page.getByRole("button", { name: changes })).toHaveCount(0);
  }
  await guest.button("shop").click();
  await expect(page.getByRole("menuitem")).toHaveText([/^Download code/]);
  await page.keyboard.press("Escape");
  await shop.do("pause");
  await guest.button("Resume").press("Enter");
  await guest.is("running");
  expect(refused).toEqual([]);

  // The page follows a change of role, and text that is not saved stays with who typed it.
  await studio.button("Done").click();
  await studio.page.reload();
  await studio.field("Role of vic").selectOption("Editor");
  await expect(studio.page.getByText("Saved")).toBeVisible();
  await guest.open(shop, "code");
  await guest.editor.pressSequentially("scribble");
  await expect(guest.button("Save")).toBeVisible();
  await page.context().clearCookies();
  const secondTab = await page.context().newPage();
  await secondTab.goto((await link(["login"])).href);
  await expect(page.getByRole("img", { name: "Not saved" })).toBeHidden();
  await page.bringToFront();
  await guest.file("index.html").click();
  await expect(guest.editor).toContainText("<html");
  await expect(guest.editor).not.toContainText("scribble");
  expect(await sh(shop, "cat index.html")).not.toContain("scribble");
});

test("an owner joins a second team, manages it, and leaves", async ({ stranger }) => {
  for (const team of ["north", "south"]) await sablon(["admin", "add-team", team]);
  const guest = await stranger();
  const { page } = guest;
  const main = page.getByRole("main");
  await signUp(guest, "nora", await invite("nora", "editor", "north"));
  await guest.choose("Preferences", "Account");
  await guest.submit({ "Current password": PASSWORD, "New password": "the one that follows" });
  await expect(page.getByText("Saved")).toBeVisible();
  await page.goto(await invite("someone", "owner", "south"));
  await expect(main).toContainText("you are signed in as nora@example.com");
  await guest.button("Sign out").click();
  await expect(guest.field("Your name")).toBeVisible();
  await page.goto(await invite("nora", "owner", "south"));
  await expect(guest.button("Sign in and join")).toBeVisible();
  await guest.submit({ Password: "the one that follows" });
  await isSignedInAs(guest, "nora");

  await page.getByRole("link", { name: "Team" }).click();
  await guest.button("Withdraw the invitation of someone@example.com").click();
  await guest.button("Remove", guest.dialog).click();
  await expect(main).toContainText("None is waiting.");
  await guest.field("Role of nora").selectOption("Viewer");
  await expect(page.getByRole("alert")).toContainText("A team keeps at least one owner");
  await guest.isAccessible();

  await guest.button("Tokens").click();
  await guest.button("New token").click();
  await guest.submit({ Name: "ci" });
  const token = await guest.dialog.getByRole("textbox", { name: "Token" }).inputValue();
  const headers = { authorization: `Bearer ${token}` };
  const useToken = () => fetch("http://127.0.0.1:7420/api/v1/me", { headers });
  expect(await (await useToken()).json()).toMatchObject({
    team: { name: "south", role: "editor" },
  });
  await guest.button("Done").click();
  await guest.button("Revoke ci").click();
  await guest.button("Revoke", guest.dialog).click();
  await expect(main).toContainText("No tokens.");
  expect((await useToken()).status).toBe(401);
  await guest.button("Audit log").click();
  await expect(page.getByRole("listitem").first()).toContainText(/revoke_token.*nora@example/);

  await guest.choose("Team: south", "north");
  await expect(main).toContainText("Your role here is Editor");
  await expect(main.getByRole("button")).toHaveText(["Overview", "Tokens", ""]);
  await guest.button("Leave the team").click();
  await guest.button("Leave the team", guest.dialog).click();
  await expect(page.getByRole("banner")).toContainText("south");
  await page.goto(`${origin}/admin`);
  await expect(main).toContainText("This page is for the server's operators");
  await sablon(["admin", "remove-team", "south"]);
  await page.reload();
  await expect(main).toContainText("You are not in a team");
});

test("an operator sets a quota, which a team then meets", async ({ page, studio, stranger }) => {
  const main = page.getByRole("main");
  await page.getByRole("link", { name: "Administration" }).click();
  await expect(main).toContainText(/Projects running0 of 2.*The default image/);
  await studio.button("Teams").click();
  await studio.button("New team").click();
  await studio.submit({ Name: "design", "Running at once": "one" });
  await expect(studio.dialog).toContainText("A value is not valid.");
  await studio.submit({ "Running at once": "1" });
  await expect(page.getByRole("row", { name: "design" })).toContainText("0 / 1");
  await studio.isAccessible();

  await studio.choose("Actions for design", "Members");
  await studio.button("Webhooks").click();
  await studio.button("New webhook").click();
  await studio.submit({ Address: "http://127.0.0.1:7420/nowhere" });
  await expect(studio.dialog.getByRole("textbox", { name: "secret" })).toHaveValue(/^whsec_/);
  await studio.button("Done").click();

  const inDesign = (...args: string[]) => sablon([...args, "--team", "design"]);
  try {
    for (const name of ["first", "second"]) await inDesign("new", name);
    await inDesign("start", "first");
    await studio.button("Deliveries").click();
    await expect(studio.dialog).toContainText(/It answered 40\d.*Waiting/);

    const guest = await stranger(LANGUAGES.fr);
    await guest.page.goto(await invite("fanny", "editor", "design"));
    await guest.submit({ "Votre nom": "Fanny", "Mot de passe": "court" });
    await expect(guest.banner).toContainText("de 10 à 256 caractères");
    await guest.submit({ "Mot de passe": PASSWORD });
    await guest.page.getByRole("link", { name: "second" }).click();
    await expect(guest.banner).toContainText(/L'équipe a atteint son quota.*est de 1\./);

    await studio.page.keyboard.press("Escape");
    await studio.choose("Team: design", "admin");
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("admin");
    await page.goto(`${origin}/admin?view=sandboxes`);
    await studio.field("State").selectOption("running");
    await expect(page.getByRole("listitem")).toHaveText([/^firstdesign/]);
    await studio.button("Pause first").click();
    await expect(page.getByRole("listitem")).toHaveText(["No results"]);
    await guest.button("Redémarrer", guest.banner).click();
    await guest.is("running");

    // A link to another team's project leads into that team.
    await page.getByRole("link", { name: "second" }).click();
    await studio.is("running");
    await page.goto(`${origin}/admin?view=users`);
    await expect(studio.button("Team: design")).toBeVisible();
    await studio.choose("Actions for Fanny", "Reset access");
    await studio.button("Reset access", studio.dialog).click();
    await expect(studio.dialog.getByRole("textbox")).toHaveValue(/sign-in\?code=/);
    await expect(guest.button("Se connecter")).toBeVisible();
  } finally {
    for (const name of ["first", "second"]) await inDesign("remove", name, "--yes");
  }
});
