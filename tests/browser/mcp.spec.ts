// The official MCP client builds an app and previews it, over each transport.

import { readFile } from "node:fs/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { expect } from "@playwright/test";
import { sablon, test } from "./sablon.ts";

const env = process.env as Record<string, string>;
const door = new URL("http://127.0.0.1:7420/mcp");

const transports = {
  async HTTP() {
    const { token } = JSON.parse(await readFile(`${env.SABLON_DATA_DIR}/client.json`, "utf8"));
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    return new StreamableHTTPClientTransport(door, { requestInit }) as Transport;
  },
  async stdio() {
    return new StdioClientTransport({ command: `${env.SABLON_TEST_BINARY}`, args: ["mcp"], env });
  },
};

async function agent(transport: Transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  const call = async (isError: boolean, name: string, args: object) => {
    const result = await client.callTool({ name, arguments: { ...args } });
    const text = (result.content as { text: string }[]).map((part) => part.text).join("");
    expect(Boolean(result.isError), text).toBe(isError);
    return text;
  };
  return {
    client,
    call,
    does: (name: string, args = {}) => call(false, name, { project: "shop", ...args }),
    isRefused: (name: string, args = {}) => call(true, name, { project: "shop", ...args }),
  };
}

for (const [kind, transport] of Object.entries(transports)) {
  test(`an agent builds and previews an app over ${kind}`, async ({ page }) => {
    const { client, call, does, isRefused } = await agent(await transport());
    expect(client.getInstructions()).toContain("$DATA_DIR");
    expect((await client.listTools()).tools).toHaveLength(22);
    await call(false, "create_project", { name: "shop", starter: "vite-react" });
    try {
      const path = "src/App.tsx";
      await does("write_file", { path, content: "export default () =>\r\n  <h1>Tea</h2>;\r\n" });
      expect(await does("check_preview", { path })).toMatch(/^500 .*App\.tsx/s);
      expect(await isRefused("edit_file", { path, old_text: "Milk", new_text: "" })).toContain(
        "not in",
      );
      await does("edit_file", {
        path,
        old_text: "=>\n  <h1>Tea</h2>",
        new_text: "=> <h1>Tea</h1>",
      });
      expect(await does("read_file", { path: `/workspace/${path}` })).toBe(
        "1\texport default () => <h1>Tea</h1>;\n",
      );
      expect(await does("search_files", { query: "<h1>tea" })).toContain(`${path}:1:`);
      expect(await does("list_files")).toContain("src/\n");

      expect(await does("power", { action: "stop" })).toContain("is off");
      expect(await does("check_preview", { path })).toMatch(/^200 /);
      await page.goto(await does("preview_link"));
      await expect(page.locator("h1")).toHaveText("Tea");
      expect(await call(false, "list_projects", {})).toMatch(/shop .* is running/);
    } finally {
      await client.close();
      await sablon(["remove", "shop", "--yes"]);
    }
  });
}

test("an agent is told what went wrong, and never sees a secret", async ({ newProject }) => {
  await expect(agent(new StreamableHTTPClientTransport(door) as Transport)).rejects.toThrow(
    /unauthorized/i,
  );
  await newProject("shop", "--memory", "128M", "--env", "API_KEY=hunter2");
  const { client, does, isRefused } = await agent(await transports.HTTP());

  expect(await does("run_command", { command: "echo $API_KEY; exit 3" })).toBe(
    "[secret API_KEY]\n[Exit code 3]",
  );
  expect(await does("run_command", { command: "seq 200000" })).toMatch(/^1\n.*left out.*200000\n/s);
  expect(await does("run_command", { command: "tail /dev/zero" })).toContain("128 MB");
  await does("set_setup_command", { command: "touch /tmp/set-up" });
  const command = "ls /tmp; echo $API_KEY; sleep 600";
  expect(await does("manage_service", { action: "add", command })).toContain("dev is running");
  await expect.poll(() => does("read_log", { lines: 2 })).toBe("set-up\n[secret API_KEY]");

  expect(await isRefused("read_file", { path: "/etc/passwd" })).toContain("outside the workspace");
  const masked = { path: ".env", content: "API_KEY=[secret API_KEY]" };
  expect(await isRefused("write_file", masked)).toContain("cannot be written");
  expect(await isRefused("read_file", { file: "a" })).toContain("`path`");
  expect(await isRefused("list_files", { project: "blog" })).toContain("no project");
  expect(await isRefused("power", { action: "delete" })).toContain("cannot be undone");
  await client.close();
});

test("an agent saves a version, goes back to it, and makes a copy", async ({ newProject }) => {
  await newProject("shop", "--env", "API_KEY=hunter2");
  const { client, does, isRefused } = await agent(await transports.HTTP());
  const save = async () => (await does("versions", { action: "save" })).slice(0, 12);

  await does("run_command", { command: "echo one >page; echo A=b >.env" });
  const first = await save();
  await does("run_command", { command: "echo $API_KEY >page" });
  expect(await does("versions", { action: "diff", version: await save() })).toContain(
    "-one\n+[secret API_KEY]",
  );
  expect(await isRefused("versions", { action: "restore" })).toContain("`version`");
  await does("versions", { action: "restore", version: first });
  expect(await does("versions", { action: "list" })).toContain(`${first} (current)`);
  expect(await does("describe_download")).toContain(".env (Secrets)");

  expect(await does("git", { action: "commit", value: "First" })).toContain("to push: 1");
  expect(await does("run_command", { command: "git ls-files" })).toMatch(/^page\n\[/);
  expect(await does("git", { action: "connect", value: "git@a.test:b" })).toContain("ssh-ed25519");

  await does("duplicate_project", { name: "twin" });
  try {
    expect(await does("read_file", { project: "twin", path: "page" })).toContain("one");
  } finally {
    await client.close();
    await sablon(["remove", "twin", "--yes"]);
  }
});

test("an agent publishes an app, mends it and takes it down", async ({ page, newProject }) => {
  await newProject("shop");
  const { client, does, isRefused } = await agent(await transports.HTTP());
  const server = `console.log("with", process.env.API_TOKEN);
    require("http").createServer((_, answer) => answer.end("Tea")).listen(process.env.PORT);`;
  await does("write_file", { path: "server.js", content: server });
  expect(await does("publish", { dry_run: true })).toContain("start: node server.js");
  expect(await isRefused("publish", { plan: { start: "node serve.js" } })).toContain(
    "Cannot find module",
  );
  await page.goto(`${(await does("publish", { plan: {} })).split(" ").pop()}`);
  await expect(page.getByText("Tea")).toBeVisible();

  await does("manage_app", { action: "set", env: { API_TOKEN: "3e91b0c47d" } });
  await expect.poll(() => does("manage_app", { action: "log" })).toContain("with [API_TOKEN]");
  expect(await does("manage_app", { action: "unpublish" })).toContain(": unpublished");
  expect(await does("manage_app", { action: "rollback" })).toMatch(/Release 2, .*: live/);
  await client.close();
});
