// The acceptance tests in crates/sablon start a Sablon, and run this against it.
import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { ids, neverCalled, Sandbox } from "./sdk.js";
import "./commands.js";
import "./files.js";
import "./git.js";
import "./lifecycle.js";

afterEach(async () => {
  for (const id of await ids()) await Sandbox.kill(id);
});

test("every method has been called", () => assert.deepEqual([...neverCalled], []));
