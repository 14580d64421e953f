// The banner: why the sandbox does not run, and the way back.

import { expect } from "@playwright/test";
import { sablon } from "../sablon.ts";
import { inBothLanguages, test } from "./studio.ts";

inBothLanguages((words) => {
  test("out of memory names the limit, and leaves the logs readable", async ({
    page,
    studio,
    newProject,
  }) => {
    const shop = await newProject("shop", "--memory", "128M");
    await sablon(["service", "add", "shop", "idle", "--", "sleep", "600"]);
    await studio.open(shop, "terminal");
    await studio.run("tail /dev/zero");
    await studio.is("failed");
    await expect(studio.banner).toContainText(words.outOfMemory);

    await studio.open(shop, "logs", "failed");
    await expect(page.getByRole("log")).toContainText(words.serviceStarted);
    await studio.isAccessible();
    await studio.button(words.restart, studio.banner).click();
    await studio.is("running");
    await expect(studio.banner).toBeHidden();
  });

  test("a full region fails a new sandbox, and leaves a paused one paused", async ({
    studio,
    newProject,
  }) => {
    const [paused, fresh] = [await newProject("paused"), await newProject("fresh")];
    const [first, second] = [await newProject("first"), await newProject("second")];
    await paused.do("start");
    await paused.do("pause");
    await Promise.all([first.do("start"), second.do("start")]);

    await studio.open(paused, "preview", "paused");
    await expect(studio.banner).toContainText(words.regionFull);
    await expect(studio.button(words.resume, studio.banner)).toBeVisible();

    await studio.open(fresh, "preview", "failed");
    await expect(studio.banner).toContainText(words.regionFull);
    await first.do("pause");
    await studio.button(words.restart, studio.banner).click();
    await studio.is("running");
  });
});
