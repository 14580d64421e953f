// The CLI, used as a person uses it, and projects that last for one test.

import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { test as base } from "@playwright/test";

export function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set: start these tests with tests/browser/run`);
  return value;
}

export const domain = setting("SABLON_DOMAIN");
/** An npm cache that holds the Vite starter's packages. */
export const npmCache = setting("SABLON_TEST_NPM_CACHE");
/** Set in the round over HTTPS. */
export const certificate = process.env.SABLON_CERTIFICATE_FILE;
export const studio = certificate ? `https://${domain}` : `http://${domain}:7420`;
/** Whether browsers treat the domain as they do HTTPS. */
export const isSecure = Boolean(certificate) || domain.endsWith(".localhost");

/** What the command prints. It must succeed. */
export async function sablon(args: string[], input = ""): Promise<string> {
  const running = promisify(execFile)(setting("SABLON_TEST_BINARY"), args);
  running.child.stdin?.end(input || undefined);
  return (await running).stdout;
}

/** The link that the command prints. */
export async function link(args: string[]): Promise<URL> {
  const printed = await sablon(args);
  return new URL(printed.match(/https?:\S+/)?.[0] ?? printed);
}

export class Project {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }

  /** Runs `sablon VERB NAME ...`. */
  do(verb: string, ...args: string[]): Promise<string> {
    return sablon([verb, this.name, ...args]);
  }

  preview(...args: string[]): Promise<URL> {
    return link(["preview", this.name, ...args]);
  }

  /** Copies a file of `apps/` into the workspace. */
  async put(source: string, path: string): Promise<void> {
    const content = await readFile(new URL(`apps/${source}`, import.meta.url), "utf8");
    await sablon(["exec", this.name, "--", "install", "-Dm644", "/dev/stdin", path], content);
  }

  /** Serves `apps/shop.ts` on port 3000. */
  async serveShop(): Promise<void> {
    await this.put("shop.ts", "shop.mts");
    await sablon(["service", "add", this.name, "dev", "--port", "3000", "--", "node", "shop.mts"]);
  }
}

type NewProject = (name: string, ...flags: string[]) => Promise<Project>;

export const test = base.extend<{ newProject: NewProject }>({
  newProject: async ({ context }, use) => {
    const made: Project[] = [];
    await use(async (name, ...flags) => {
      const project = new Project(name);
      await project.do("new", ...flags);
      made.push(project);
      return project;
    });
    await context.setOffline(true);
    for (const project of made) await project.do("remove", "--yes");
  },
});
