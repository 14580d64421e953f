// The server's English, and its French. `{name}` stands for a value that is carried over as it
// is, and `{Name}` for one of the clauses. The first pattern that fits is taken.

import { accounts, roles } from "./accounts.ts";
import { archive } from "./archive.ts";
import { assistant } from "./assistant.ts";
import { clauses } from "./clauses.ts";
import { code } from "./code.ts";
import { files } from "./files.ts";
import { git } from "./git.ts";
import { buildSteps, publish } from "./publish.ts";
import { sandbox } from "./sandbox.ts";
import { settings } from "./settings.ts";

export const CLAUSES = { ...clauses, ...buildSteps, ...roles };
export const SENTENCES = {
  ...sandbox,
  ...settings,
  ...archive,
  ...files,
  ...code,
  ...git,
  ...assistant,
  ...publish,
  ...accounts,
};
