// From a prompt to a changed preview, and back.

import { expect } from "@playwright/test";
import { KEY, Model, PROVIDERS, type Reply } from "../model.ts";
import { Project } from "../sablon.ts";
import { test as base, type Studio, sh } from "./studio.ts";

const test = base.extend<{ model: Model }>({
  model: ({ studio: _ }, use) => Model.serving(use),
});

const edit = (path: string, old_text: string, new_text: string): Reply => ({
  calls: [["edit_file", { path, old_text, new_text }]],
});
const check: Reply = { calls: [["check_preview", {}]] };

const box = ({ page }: Studio) => page.getByRole("textbox", { name: /assistant/ });
const lastTurn = ({ page }: Studio) => page.getByRole("article").last();

async function say(studio: Studio, text: string): Promise<void> {
  await expect(studio.page.locator("article[aria-busy=true]")).toBeHidden();
  await box(studio).fill(text);
  await box(studio).press("Enter");
}

for (const provider of PROVIDERS) {
  test(`${provider}: a turn changes the preview and is undone, from each state`, async ({
    studio,
    model,
    newProject,
  }) => {
    await model.connect(provider);
    const shop = await newProject("shop", "--starter", "static", "--memory", "128M");
    await studio.open(shop);
    for (const [state, reach] of [
      ["running", async () => {}],
      ["paused", () => shop.do("pause")],
      ["off", () => shop.do("stop")],
      ["off", () => shop.do("archive")],
      ["failed", () => sh(shop, "tail /dev/zero").catch(() => {})],
    ] as const) {
      await expect(studio.app.locator("h1")).toHaveText("Hello from a static site");
      await box(studio).fill("Sell tea");
      await reach();
      await studio.is(state);
      await model.will(edit("index.html", "Hello from a static site", "Tea"), { text: "Done." });
      await box(studio).press("Enter");
      await expect(studio.app.locator("h1")).toHaveText("Tea");
      await studio.button("Undo", lastTurn(studio)).click();
      await expect(studio.button("Redo", lastTurn(studio))).toBeVisible();
    }
    await expect(studio.app.locator("h1")).toHaveText("Hello from a static site");
  });
}

test("a model is connected, and a project starts from a prompt", async ({
  page,
  studio,
  model,
  newProject,
}) => {
  await studio.open(await newProject("shop"));
  await studio.button("Connect a model").click();
  await page.getByLabel("Provider").selectOption("gemini");
  await page.getByLabel("Model's name").fill("scripted");
  await studio.dialog.getByLabel("Address").fill(model.url);
  await studio.button("Connect").click();
  await expect(studio.dialog.getByRole("alert")).toContainText("Incorrect API key");
  await studio.isAccessible();
  await model.will({ text: "ready" });
  await page.getByLabel("API key").fill(KEY);
  await studio.button("Connect").click();
  await expect(box(studio)).toBeVisible();

  await page.goto(new URL("/", page.url()).href);
  await page.getByLabel("Describe a new app").fill("A tea shop, please!");
  await page.keyboard.press("Enter");
  try {
    await model.will({ text: "I will make it **green** <b>and</b> ", goes_on: true });
    const turn = lastTurn(studio);
    await expect(turn.locator("strong")).toHaveText("green");
    await page.reload();
    await expect(turn).toContainText("green <b>and</b>");
    await model.will(edit("src/App.tsx", "Hello from Vite", "Tea"), { text: "It sells `tea`." });
    await expect(studio.app.locator("h1")).toHaveText("Tea");

    await turn.getByText("Edit", { exact: false }).click();
    await expect(turn.getByText("Replaced it in 1 place.")).toBeVisible();
    await studio.isAccessible();
    await studio.button("See the changes").click();
    await expect(studio.dialog).toContainText("<h1>Tea</h1>");
    await page.keyboard.press("Escape");
    await studio.button("Undo").click();
    await expect(studio.app.locator("h1")).toHaveText("Hello from Vite");
    await studio.button("Redo").click();
    await expect(studio.app.locator("h1")).toHaveText("Tea");
  } finally {
    await new Project("A tea shop please").do("remove", "--yes");
  }
});

test("a build error and a page's error reach the assistant", async ({
  page,
  studio,
  model,
  newProject,
}) => {
  await model.connect();
  const shop = await newProject("shop", "--starter", "vite-react");
  await studio.open(shop);
  await expect(studio.app.locator("h1")).toBeVisible();
  await sh(shop, "sed -i 's|</h1>|</h2>|' src/App.tsx");
  await model.will(check);
  await studio.button("Fix this error").click();
  await expect(lastTurn(studio)).toContainText(/Fix this error:.*App\.tsx/s);
  await expect
    .poll(() => model.lastRequest())
    .toMatch(/Errors in the browser's console.*closing tag.*The end of the log/);
  await model.will(edit("src/App.tsx", "</h2>", "</h1>"), { text: "Fixed." });
  await expect(lastTurn(studio)).toContainText("Fixed.");
  await expect(studio.button("Fix this error")).toBeHidden();

  await sh(shop, "sed -i 's|<title>|<script>brew()</script>&|' index.html");
  await expect(page.getByText("brew is not defined")).toBeVisible();
  await model.will(check, { text: "I see it." });
  await say(studio, "Is it well?");
  await expect(lastTurn(studio)).toContainText("I see it.");
  expect(await model.lastRequest()).toContain("ReferenceError: brew is not defined");
});

test.describe("in French, on a phone's width", () => {
  test.use({ locale: "fr-FR", viewport: { width: 375, height: 720 }, colorScheme: "dark" });

  test("an image is pasted, a secret is given, and a turn is stopped", async ({
    page,
    studio,
    model,
    newProject,
  }) => {
    await model.connect("openai");
    const shop = await newProject("shop", "--starter", "static");
    await studio.open(shop);
    await page.getByRole("link", { name: "Assistant" }).click();
    await box(studio).evaluate(async (box) => {
      const canvas = new OffscreenCanvas(4000, 2000);
      canvas.getContext("2d")?.fillRect(0, 0, 2000, 2000);
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File([await canvas.convertToBlob()], "sketch.png"));
      box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    });
    await expect(page.getByAltText("Image jointe")).toBeVisible();
    await model.will({
      calls: [["ask_for_secret", { name: "MAP_KEY", purpose: "Pour la carte." }]],
    });
    await say(studio, "Comme ceci");
    await expect(lastTurn(studio).getByRole("img")).toHaveJSProperty("naturalWidth", 1568);

    await page.getByLabel("MAP_KEY").fill("carte-2027-xyz");
    await studio.isAccessible();
    await expect(page.locator("html")).toHaveJSProperty("scrollWidth", 375);
    await model.will({ calls: [["run_command", { command: "printenv MAP_KEY" }]] });
    await studio.button("Enregistrer et continuer").click();
    await expect.poll(() => model.lastRequest()).toMatch(/data:image\/png.*\[secret MAP_KEY\]/);
    await studio.button("Arrêter").click();
    await expect(lastTurn(studio)).toContainText("Arrêté.");

    await model.will({ status: 402, text: "No credit" });
    await studio.button("Continuer").click();
    await expect(lastTurn(studio)).toContainText("a répondu 402 : No credit");
    await studio.button("Nouvelle conversation").click();
    await studio.button("Les oublier").click();
    await expect(page.getByText("Que construisons-nous")).toBeVisible();
  });
});
