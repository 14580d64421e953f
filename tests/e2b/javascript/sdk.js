// Loads the SDK that SDK_PACKAGE names, and notes which of its methods are called.
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";

// Without these, the SDK would call E2B's own hosts.
for (const name of ["E2B_API_URL", "E2B_SANDBOX_URL"]) {
  assert.match(process.env[name], /^http:\/\/127\.0\.0\.1:/);
}

export const e2b = await import(process.env.SDK_PACKAGE);
export const { Sandbox } = e2b;

const { files, commands, pty, git } = new Sandbox({ sandboxId: "none", envdVersion: "0.6.4" });
const owners = {
  "Sandbox.": Sandbox,
  "SandboxApi.": Object.getPrototypeOf(Sandbox),
  "sandbox.": Sandbox.prototype,
  "files.": Object.getPrototypeOf(files),
  "commands.": Object.getPrototypeOf(commands),
  "pty.": Object.getPrototypeOf(pty),
  "git.": Object.getPrototypeOf(git),
};

export const neverCalled = new Set();
for (const [prefix, owner] of Object.entries(owners)) {
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
    if (typeof value !== "function" || name === "constructor") continue;
    neverCalled.add(prefix + name);
    owner[name] = function (...args) {
      neverCalled.delete(prefix + name);
      return value.apply(this, args);
    };
  }
}

export async function ids(query, options) {
  const page = await Sandbox.list({ query, ...options }).nextItems();
  return page.map((info) => info.sandboxId);
}

export async function output(box, line, options) {
  return (await box.commands.run(line, options)).stdout;
}

export async function eventually(holds) {
  const deadline = Date.now() + 60_000;
  while (!(await holds())) {
    assert.ok(Date.now() < deadline, "waited in vain");
    await setTimeout(50);
  }
}
