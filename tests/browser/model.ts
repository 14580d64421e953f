// The scripted model server of `crates/testbed`.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { sablon, setting } from "./sablon.ts";

export interface Reply {
  text?: string;
  calls?: [tool: string, arguments: object][];
  goes_on?: boolean;
  status?: number;
}

export const PROVIDERS = ["anthropic", "openai", "gemini", "ollama"];
export const KEY = "model-key-7d1f09b2";

export class Model {
  readonly url: string;

  constructor(url: string) {
    this.url = url;
  }

  /** A Playwright fixture. */
  static async serving(use: (model: Model) => Promise<void>): Promise<void> {
    const server = spawn(join(dirname(setting("SABLON_TEST_BINARY")), "sablon-scripted-model"));
    try {
      await use(new Model(String(await once(server.stdout, "data")).trim()));
    } finally {
      server.kill();
      await sablon(["model", "remove"]);
    }
  }

  async connect(provider = "anthropic"): Promise<void> {
    await this.will({ text: "ready" });
    await sablon(["model", "set", `${provider}/scripted`, "--at", this.url, "--key"], KEY);
  }

  async will(...replies: Reply[]): Promise<void> {
    const headers = { "content-type": "application/json" };
    await fetch(`${this.url}/script`, { method: "POST", headers, body: JSON.stringify(replies) });
  }

  /** As JSON text. */
  async lastRequest(): Promise<string> {
    const requests = (await (await fetch(`${this.url}/requests`)).json()) as unknown[];
    return JSON.stringify(requests.at(-1));
  }
}
