import assert from "node:assert/strict";
import { test } from "node:test";
import { e2b, Sandbox } from "./sdk.js";

test("work goes from one clone to another", async () => {
  const { git, files } = await Sandbox.create();
  const [one, two, remote] = ["one", "two", "remote.git"].map((name) => `/home/user/${name}`);
  await git.configureUser("Ada", "ada@example.test");
  await git.setConfig("sablon.colour", "blue");
  assert.equal(await git.getConfig("sablon.colour"), "blue");
  await git.init(remote, { bare: true, initialBranch: "trunk" });
  await git.init(one, { initialBranch: "trunk" });
  await git.remoteAdd(one, "origin", remote);
  assert.equal(await git.remoteGet(one, "origin"), remote);
  const publish = async (text) => {
    await files.write("one/file", text);
    await git.add(one);
    assert.ok((await git.status(one)).hasStaged);
    await git.commit(one, text);
    await git.push(one, { remote: "origin", branch: "trunk" });
  };
  await assert.rejects(git.pull(one), e2b.GitUpstreamError);
  await publish("first");
  await git.clone(remote, { path: two });
  await publish("second");
  await git.pull(two);
  await files.write("two/file", "scribble");
  await git.restore(two, { paths: ["file"] });
  assert.equal(await files.read("two/file"), "second");
  await git.reset(two, { mode: "hard", target: "HEAD~" });
  assert.equal(await files.read("two/file"), "first");

  await git.createBranch(two, "idea");
  assert.equal((await git.branches(two)).currentBranch, "idea");
  await git.checkoutBranch(two, "trunk");
  await git.deleteBranch(two, "idea");
  assert.deepEqual((await git.branches(two)).branches, ["trunk"]);

  const login = { username: "ada", password: "secret" };
  await git.remoteAdd(two, "origin", "http://localhost:1/closed.git", { overwrite: true });
  await assert.rejects(git.push(two, login), e2b.CommandExitError);
  assert.equal(await git.remoteGet(two, "origin"), "http://localhost:1/closed.git");
  await git.dangerouslyAuthenticate({ ...login, host: "git.test" });
  assert.equal(await files.read(".git-credentials"), "https://ada:secret@git.test\n");
});
