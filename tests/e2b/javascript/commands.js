import assert from "node:assert/strict";
import { test } from "node:test";
import { e2b, eventually, output, Sandbox } from "./sdk.js";

const bytes = (text) => new TextEncoder().encode(text);

/** Only the current SDK streams input. */
async function type(module, send, pid, text) {
  if (!module.streamInput) return module[send](pid, bytes(text));
  const stream = module.streamInput(pid);
  for (const letter of text) await stream.send(bytes(letter));
  await stream.close();
}

test("a command gives its output, or an error of the right type", async () => {
  const box = await Sandbox.create();
  const seen = [];
  const options = { user: "root", cwd: "/tmp", envs: { A: "é" }, onStdout: (it) => seen.push(it) };
  assert.equal(await output(box, "echo $USER $PWD $A", options), "root /tmp é\n");
  assert.deepEqual(seen, ["root /tmp é\n"]);
  const failure = await box.commands.run("echo no >&2; exit 3").catch((error) => error);
  assert.ok(failure instanceof e2b.CommandExitError);
  assert.deepEqual([failure.exitCode, failure.stderr], [3, "no\n"]);
  await assert.rejects(output(box, "true", { cwd: "/nowhere" }), e2b.InvalidArgumentError);
  await assert.rejects(output(box, "sleep 600", { timeoutMs: 300 }), e2b.TimeoutError);
  await eventually(async () => (await box.commands.list()).length === 0);
});

test("a background command is left, found again, fed and killed", async () => {
  const { commands } = await Sandbox.create();
  const started = await commands.run("cat", { background: true, stdin: true });
  await started.disconnect();
  const again = await commands.connect(started.pid);
  await again.sendStdin("a");
  await type(commands, "sendStdin", again.pid, "bc");
  await again.closeStdin();
  assert.equal((await again.wait()).stdout, "abc");
  await assert.rejects(commands.connect(started.pid), e2b.NotFoundError);

  const doomed = await commands.run("sleep 600", { background: true });
  assert.deepEqual([await doomed.kill(), await commands.kill(doomed.pid)], [true, false]);
  await assert.rejects(doomed.wait(), e2b.CommandExitError);
});

test("a terminal is resized, left and found again", async () => {
  const { pty } = await Sandbox.create();
  const shown = [];
  const options = { cols: 80, rows: 24, onData: (data) => shown.push(data) };
  const first = await pty.create(options);
  await first.disconnect();
  const terminal = await pty.connect(first.pid, options);
  await pty.resize(first.pid, { cols: 100, rows: 30 });
  await pty.sendInput(first.pid, bytes("echo $TERM-$(stty size)\n"));
  await type(pty, "sendInput", first.pid, "exit\n");
  assert.equal((await terminal.wait()).exitCode, 0);
  assert.match(Buffer.concat(shown).toString(), /xterm-256color-30 100/);

  const { pid } = await pty.create(options);
  assert.deepEqual([await pty.kill(pid), await pty.kill(pid)], [true, false]);
});
