import assert from "node:assert/strict";
import { get } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { e2b, eventually, ids, output, Sandbox } from "./sdk.js";

test("a sandbox is described, listed and measured", async () => {
  const metadata = { "a b&c": "50% = é+" };
  const box = await Sandbox.create({ metadata, envs: { COLOUR: "blue" }, timeoutMs: 900_000 });
  const other = await Sandbox.create("base");
  const info = await box.getInfo();
  assert.deepEqual([info.state, info.templateId, info.metadata], ["running", "base", metadata]);
  assert.ok(info.endAt - info.startedAt > 840_000);
  assert.equal((await Sandbox.getFullInfo(box.sandboxId)).sandboxId, box.sandboxId);
  assert.equal(await output(await Sandbox.connect(box.sandboxId), "echo $COLOUR"), "blue\n");
  assert.deepEqual(await ids({ metadata }), [box.sandboxId]);
  const pages = Sandbox.list({ limit: 1 });
  const both = [...(await pages.nextItems()), ...(await pages.nextItems())];
  assert.deepEqual(
    [...both.map((it) => it.sandboxId), pages.hasNext],
    [other.sandboxId, box.sandboxId, false],
  );
  const now = (await box.getMetrics()).at(-1);
  assert.ok(now.memUsed > 0 && now.memTotal === 2 ** 31 && now.diskUsed > 0);
});

test("a pause keeps processes, and a timeout kills", async () => {
  const box = await Sandbox.create();
  const sleep = await box.commands.run("sleep 600", { background: true });
  await sleep.disconnect();
  assert.deepEqual([await box.pause(), await box.betaPause()], [true, false]);
  assert.equal(await Sandbox.betaPause(box.sandboxId), false);
  assert.equal(await box.isRunning(), false);
  assert.deepEqual(await ids({ state: ["paused"] }), [box.sandboxId]);
  await box.connect();
  assert.equal((await box.commands.list())[0].pid, sleep.pid);
  await box.setTimeout(1000);
  await eventually(async () => (await ids()).length === 0);
});

test("a killed sandbox is gone for every method", async () => {
  const box = await Sandbox.create();
  const running = await box.commands.run("sleep 600", { background: true });
  assert.deepEqual([await box.kill(), await Sandbox.kill(box.sandboxId)], [true, false]);
  for (const method of ["getInfo", "connect", "pause", "fork", "createSnapshot", "getMetrics"]) {
    await assert.rejects(box[method](), e2b.SandboxNotFoundError, method);
  }
  const gone = e2b.SandboxNotRunningError ?? e2b.TimeoutError;
  await assert.rejects(running.wait(), gone);
  await assert.rejects(box.files.read("a"), gone);
  await assert.rejects(box.files.exists("a"), gone);
  await assert.rejects(box.commands.run("true"), e2b.SandboxError);
});

test("what cannot be done is refused, and leaves nothing", async () => {
  await assert.rejects(
    Sandbox.create({ apiKey: `e2b_${"0".repeat(40)}` }),
    e2b.AuthenticationError,
  );
  await assert.rejects(Sandbox.create("missing"), /missing/);
  await assert.rejects(Sandbox.create({ network: { maskRequestHost: "a" } }), /maskRequestHost/);
  assert.deepEqual(await ids(), []);
  for (let place = 0; place < 4; place++) await Sandbox.create();
  await assert.rejects(Sandbox.create({ retries: 0 }), e2b.RateLimitError);
});

test("snapshots and forks carry the files", async () => {
  const box = await Sandbox.create();
  await box.files.write("/etc/note", "then", { user: "root" });
  const snapshot = await box.createSnapshot({ name: "ready" });
  assert.deepEqual(await box.listSnapshots().nextItems(), [snapshot]);
  await box.files.write("/etc/note", "later", { user: "root" });
  const [fork] = await box.fork();
  const [second] = await Sandbox.fork(fork.sandboxId);
  const copies = [await Sandbox.create("ready"), fork, second];
  const notes = await Promise.all(copies.map((copy) => copy.files.read("/etc/note")));
  assert.deepEqual(notes, ["then", "later", "later"]);
  assert.equal(await Sandbox.deleteSnapshot(snapshot.snapshotId), true);
  assert.equal(await Sandbox.deleteSnapshot(snapshot.snapshotId), false);
});

test("outbound rules are set and replaced", async () => {
  const [address, port] = process.env.STAND_IN_SERVER.split(":");
  const box = await Sandbox.create({ allowInternetAccess: false });
  const knock = `(exec 3<>/dev/tcp/${address}/${port}) && echo reached; true`;
  assert.equal(await output(box, knock), "");
  await box.updateNetwork({ denyOut: [e2b.ALL_TRAFFIC], allowOut: [address] });
  assert.equal(await output(box, knock), "reached\n");
});

test("a port answers at its host name", async () => {
  const box = await Sandbox.create();
  await box.files.write("index.html", "hello");
  await (await box.commands.run("python3 -m http.server 8000", { background: true })).disconnect();
  const headers = { host: box.getHost(8000) };
  const answer = await new Promise((done) => get(process.env.E2B_SANDBOX_URL, { headers }, done));
  assert.equal(await text(answer), "hello");

  await box.files.write("/etc/mcp-gateway/.token", "token", { user: "root" });
  assert.equal(await box.getMcpToken(), "token");
  assert.equal(box.getMcpUrl(), `https://${box.getHost(50005)}/mcp`);
});
