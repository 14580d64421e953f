// Settings, and what a project has used.

import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { studio as origin, Project, sablon } from "../sablon.ts";
import { status, test } from "./studio.ts";

test("settings reach the sandbox, and a secret never comes back", async ({
  page,
  studio,
  newProject,
}) => {
  const shop = await newProject("shop");
  await sablon([
    "service",
    "add",
    "shop",
    "echo",
    "--",
    "sh",
    "-c",
    'echo "tea:$TEA" | rev; sleep 600',
  ]);
  await studio.open(shop, "settings");
  const save = async (label: string, value: string) => {
    const field = page.getByLabel(label, { exact: true });
    await field.fill(value);
    const saved = page.waitForResponse((it) => it.request().method() === "PATCH");
    await page.locator("form", { has: field }).getByRole("button").click();
    await saved;
  };

  await save("Paste a .env, or type NAME=value", "# Keys\nexport TEA='sencha'\nCUP=2");
  await expect(studio.button("Remove TEA")).toBeVisible();
  await expect(page.getByLabel("Paste a .env")).toBeEmpty();
  expect(await page.content()).not.toContain("sencha");
  await studio.button("Remove CUP").click();
  await studio.show("logs");
  await expect(page.getByRole("log")).toContainText("ahcnes:aet");

  await studio.show("settings");
  await save("Setup command", "exit 3");
  await page.getByLabel("Outbound connections").selectOption("list");
  await save("Allowed destinations", "pypi.org\n192.0.2.0/24");
  await save("Install command", "npm ci");
  await save("Paths to keep", "api/node_modules\n./web/.next/");
  await save("Memory (MB)", "512");
  await expect(page.getByText("The setup command failed")).toBeVisible();
  await save("Name", "Tea room");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Tea room");
  await save("Name", "shop");
  expect(await status(shop)).toMatchObject({
    outbound: { allow: ["pypi.org", "192.0.2.0/24"], deny: ["0.0.0.0/0"] },
    env: ["TEA"],
    install: "npm ci",
    keep: ["api/node_modules", "web/.next"],
    memory_mb: 512,
  });
});

test("a project is removed, by its name", async ({ page, studio }) => {
  const room = new Project("Tea room");
  await room.do("new");
  await studio.open(room, "settings");
  await studio.button("Remove the project").click();
  await studio.dialog.getByRole("textbox").fill("Tea room");
  await page.keyboard.press("Enter");
  await expect(page.getByText("No projects yet")).toBeVisible();
});

test("usage shows time, cost, resources and each change of state", async ({
  page,
  studio,
  newProject,
}) => {
  await studio.open(await newProject("metered"), "usage");
  const figure = (title: string) =>
    page
      .getByRole("figure")
      .filter({ has: page.getByRole("heading", { name: title, exact: true }) });
  await expect(figure("Memory")).toContainText(/[1-9][\d.]* [kM]B of 2 GB/);
  await expect(figure("Disk")).toContainText("of 10 GB");
  await expect(figure("Processors").locator("polyline")).toHaveAttribute("points", /\d/);
  await expect(figure("Running time")).toContainText(/[1-9][\d.]* sec/);
  await expect(figure("Cost")).toContainText(/€0\.\d*[1-9]/);
  await studio.power("pause");
  const timeline = page.getByRole("region", { name: "Timeline" }).getByRole("listitem");
  await expect(timeline).toContainText([/Paused.*On request/, /Running.*opened/, /Not started/]);

  await page.goto(`${origin}/usage`);
  await expect(page.getByRole("row", { name: "metered" })).toContainText("€");
  const downloading = page.waitForEvent("download");
  await studio.button("CSV").click();
  expect(await readFile(await (await downloading).path(), "utf8")).toContain(",metered,");
});
