// The Studio, signed in, as a person uses it.

import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Locator, type Page } from "@playwright/test";
import { test as base, link, studio as origin, type Project } from "../sablon.ts";
import { LANGUAGES, type Words } from "./words.ts";

type Panel = "preview" | "code" | "terminal" | "logs" | "versions" | "usage" | "settings";
type State = "running" | "paused" | "failed" | "off";

export class Studio {
  readonly page: Page;
  readonly words: Words;

  constructor(page: Page, words: Words) {
    this.page = page;
    this.words = words;
  }

  get app() {
    return this.page.locator("iframe").contentFrame();
  }

  get banner(): Locator {
    return this.page.getByRole("main").getByRole("alert");
  }

  get dialog(): Locator {
    return this.page.getByRole("dialog");
  }

  get editor(): Locator {
    return this.page.locator(".cm-content:visible");
  }

  get screen(): Locator {
    return this.page.locator(".xterm-rows:visible");
  }

  button(name: string, within: Page | Locator = this.page): Locator {
    return within.getByRole("button", { name, exact: true });
  }

  field(name: string): Locator {
    return this.page.getByLabel(name, { exact: true });
  }

  /** Fills the fields, by their labels, and sends their form. */
  async submit(values: Record<string, string>): Promise<void> {
    for (const [label, value] of Object.entries(values)) await this.field(label).fill(value);
    await this.page.keyboard.press("Enter");
  }

  /** Chooses from the menu that the button opens. */
  async choose(button: string, item: string): Promise<void> {
    await this.button(button).click();
    const named = { name: item, exact: true };
    const { page } = this;
    await page.getByRole("menuitem", named).or(page.getByRole("menuitemradio", named)).click();
  }

  file(name: string): Locator {
    return this.page.getByRole("treeitem", { name, exact: true });
  }

  async open(project: Project, panel: Panel = "preview", state: State = "running"): Promise<void> {
    await this.page.goto(`${origin}/projects/${project.name}/${panel}`);
    await this.is(state);
  }

  async show(panel: Panel): Promise<void> {
    await this.page.getByRole("navigation").getByRole("link", { name: this.words[panel] }).click();
  }

  async is(state: State): Promise<void> {
    const badge = this.page.getByRole("status", { name: this.words.state, exact: true });
    await expect(badge).toHaveText(this.words[state]);
  }

  async power(action: "start" | "resume" | "pause" | "restart" | "stop" | "delete"): Promise<void> {
    await this.button(this.words.power).click();
    await this.page.getByRole("menuitem", { name: this.words[action], exact: true }).click();
  }

  /** Types a line in the terminal, once it has shown a prompt. */
  async run(line: string): Promise<void> {
    await expect(this.screen).toContainText("$");
    await this.page.locator(".xterm:visible").click();
    await this.page.keyboard.type(`${line}\n`);
  }

  /** The user's app, in its frame, is not the Studio's to answer for. */
  async isAccessible(): Promise<void> {
    const axe = new AxeBuilder({ page: this.page }).setLegacyMode();
    const { violations } = await axe
      .options({ iframes: false, resultTypes: ["violations"] })
      .analyze();
    const serious = violations.filter(
      ({ impact }) => impact === "serious" || impact === "critical",
    );
    expect(
      serious.map(({ id, nodes }) => [id, nodes.map((it) => it.html + it.failureSummary)]),
    ).toEqual([]);
  }
}

/** What goes wrong in the Studio's own code, as it happens. */
function watch(page: Page, faults: string[]): void {
  page.on(
    "pageerror",
    ({ stack = "" }) => stack.includes(`${origin}/assets`) && faults.push(stack),
  );
  page.on(
    "console",
    (line) => /Content.Security.Policy/.test(line.text()) && faults.push(line.text()),
  );
}

interface Fixtures {
  /** Signed in as the administrator. */
  studio: Studio;
  /** Opens a browser in which nobody has signed in. */
  stranger(words?: Words): Promise<Studio>;
}

export const test = base.extend<Fixtures>({
  studio: async ({ page, locale }, use) => {
    const faults: string[] = [];
    watch(page, faults);
    await page.goto((await link(["login"])).href);
    await use(new Studio(page, LANGUAGES[locale?.startsWith("fr") ? "fr" : "en"]));
    expect(faults).toEqual([]);
  },
  stranger: async ({ browser }, use) => {
    const [faults, pages]: [string[], Page[]] = [[], []];
    await use(async (words = LANGUAGES.en) => {
      const page = await (await browser.newContext({ locale: words.locale })).newPage();
      watch(page, faults);
      pages.push(page);
      return new Studio(page, words);
    });
    for (const page of pages) await page.context().close();
    expect(faults).toEqual([]);
  },
});

/** Declares the tests once for each language, which the Studio takes from the browser. */
export function inBothLanguages(declare: (words: Words) => void): void {
  for (const [language, words] of Object.entries(LANGUAGES)) {
    test.describe(language, () => {
      test.use({ locale: words.locale });
      declare(words);
    });
  }
}

export const sh = (project: Project, line: string) => project.do("exec", "--", "sh", "-c", line);

export const status = async (project: Project) => JSON.parse(await project.do("status", "--json"));

/** Calls the API as the signed-in page does, to set a scene quickly. */
export function call(page: Page, method: string, path: string, body?: unknown): Promise<void> {
  return page.evaluate(
    async ([method, path, body]) => {
      const response = await fetch(`/api/v1${path}`, { method, body });
      if (!response.ok) throw new Error(await response.text());
    },
    [method, path, JSON.stringify(body)] as const,
  );
}
