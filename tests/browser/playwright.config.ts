// Drives the machine's own Chromium against the Sablon that `./run` serves.

import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";
import { domain } from "./sablon.ts";

export default defineConfig({
  projects: [{ name: domain }],
  outputDir: `results/${domain}`,
  reporter: "list",
  workers: 1,
  // Generous, for a loaded machine: a passing test never waits for them.
  timeout: 120_000,
  expect: { timeout: 45_000 },
  use: {
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: execSync("command -v chromium", { encoding: "utf8" }).trim(),
      args: [
        `--host-resolver-rules=MAP ${domain} 127.0.0.1, MAP *.${domain} 127.0.0.1, MAP * ~NOTFOUND`,
        "--disable-gpu",
        "--disable-quic",
        "--no-proxy-server",
      ],
    },
  },
});
