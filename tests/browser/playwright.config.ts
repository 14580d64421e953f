// Drives the machine's own browsers against the Sablon that `./run` serves.

import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";
import { domain } from "./sablon.ts";

const onPath = (program: string) => execSync(`command -v ${program}`, { encoding: "utf8" }).trim();

const chromium = {
  launchOptions: {
    executablePath: onPath("chromium"),
    args: [
      `--host-resolver-rules=MAP ${domain} 127.0.0.1, MAP *.${domain} 127.0.0.1, MAP * ~NOTFOUND`,
      "--disable-gpu",
      "--disable-quic",
      "--no-proxy-server",
    ],
  },
};

/** A stock Firefox, over WebDriver BiDi. From 1.65, Playwright sends commands that ESR 153 lacks. */
const firefox = {
  browserName: "firefox",
  channel: "moz-firefox",
  launchOptions: { executablePath: onPath("firefox-esr || command -v firefox") },
} as const;

const studio = [
  { name: "studio", testDir: "studio", use: chromium },
  { name: "firefox", testDir: "studio", grep: /@everywhere/, use: firefox },
];

export default defineConfig({
  projects: [
    { name: domain, testIgnore: "browser/studio/*", use: chromium },
    ...(domain.endsWith(".localhost") ? studio : []),
  ],
  outputDir: `results/${domain}`,
  reporter: "list",
  workers: 1,
  // Generous, for a loaded machine: a passing test never waits for them.
  timeout: 120_000,
  expect: { timeout: 45_000 },
  use: { screenshot: "only-on-failure" },
});
