// Drives the machine's own browsers against the Sablon that `./run` serves.

import { execSync } from "node:child_process";
import { createHash, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { defineConfig } from "@playwright/test";
import { certificate, domain } from "./sablon.ts";

const onPath = (program: string) => execSync(`command -v ${program}`, { encoding: "utf8" }).trim();

const hosts = [domain, `*.${domain}`, "*.localhost", "rebound.test", "127.0.0.1"];

function trusting(file: string): string {
  const { publicKey } = new X509Certificate(readFileSync(file));
  const hash = createHash("sha256").update(publicKey.export({ type: "spki", format: "der" }));
  return `--ignore-certificate-errors-spki-list=${hash.digest("base64")}`;
}

const chromium = {
  launchOptions: {
    executablePath: onPath("chromium"),
    args: [
      `--host-resolver-rules=${hosts.map((it) => `MAP ${it} 127.0.0.1,`).join("")} MAP * ~NOTFOUND`,
      ...(certificate ? [trusting(certificate)] : []),
      "--test-third-party-cookie-phaseout",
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
