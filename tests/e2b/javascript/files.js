import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { e2b, eventually, Sandbox } from "./sdk.js";

test("what is written reads back, in every format", async () => {
  const { files } = await Sandbox.create();
  const large = randomBytes(3 << 20);
  const blob = new Blob([large]);
  for (const options of [{}, { useOctetStream: true }, { gzip: true }]) {
    assert.equal((await files.write("a/é b", blob, options)).path, "/home/user/a/é b");
    assert.ok(large.equals(await files.read("a/é b", { format: "bytes" })));
  }
  await files.write("streamed", blob.stream());
  for (const format of ["blob", "stream"]) {
    const read = new Response(await files.read("streamed", { format }));
    assert.ok(large.equals(Buffer.from(await read.arrayBuffer())));
  }
  await files.writeFiles([
    { path: "b/empty", data: "" },
    { path: "/etc/c", data: "é" },
  ]);
  assert.deepEqual([await files.read("b/empty"), await files.read("/etc/c")], ["", "é"]);
});

test("files are described, moved and removed", async () => {
  const { files, commands } = await Sandbox.create();
  // gVisor has no extended attributes to keep it in.
  const onGvisor = (await commands.run("dmesg || true")).stdout.includes("gVisor");
  const metadata = onGvisor ? undefined : { author: "ada" };
  assert.deepEqual([await files.makeDir("a/b"), await files.makeDir("a/b")], [true, false]);
  await files.write("a/b/file", "12345", { metadata });
  const file = await files.rename("a/b/file", "a/c/file");
  assert.deepEqual(
    [file.type, file.size, file.permissions, file.owner, file.metadata],
    ["file", 5, "-rw-r--r--", "user", metadata],
  );
  assert.deepEqual(await files.getInfo("a/c/file"), file);
  const names = (await files.list("a", { depth: 2 })).map((entry) => entry.name);
  assert.deepEqual(names, ["b", "c", "file"]);
  await assert.rejects(files.read("a"), e2b.InvalidArgumentError);
  await files.remove("a");
  assert.equal(await files.exists("a"), false);
  for (const method of ["read", "getInfo", "list", "watchDir"]) {
    await assert.rejects(files[method]("a"), e2b.FileNotFoundError, method);
  }
});

test("changes are reported", async () => {
  const { files } = await Sandbox.create();
  await files.makeDir("w/sub");
  const events = [];
  const note = ({ type, name }) => events.push(`${type} ${name}`);
  const handle = await files.watchDir("w", note, { recursive: true });
  await files.write("w/sub/a", "1");
  await files.remove("w/sub/a");
  await eventually(() => events.length >= 4);
  assert.deepEqual(events, ["create sub/a", "chmod sub/a", "write sub/a", "remove sub/a"]);
  await handle.stop();
});

test("a signed URL opens one file for a while", async () => {
  const box = await Sandbox.create();
  const body = new FormData();
  body.append("file", new Blob(["sent"]), "note");
  assert.equal((await fetch(await box.uploadUrl(), { method: "POST", body })).status, 200);
  const download = async (useSignatureExpiration) =>
    fetch(await box.downloadUrl("note", { useSignatureExpiration }));
  assert.equal(await (await download(600)).text(), "sent");
  assert.equal((await download(-60)).status, 401);
});
