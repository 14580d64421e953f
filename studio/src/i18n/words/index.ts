// All that the Studio says, in English and then in French. A pair cannot lack a language.

import { account } from "./account.ts";
import { admin } from "./admin.ts";
import { chat } from "./chat.ts";
import { code } from "./code.ts";
import { devops } from "./devops.ts";
import { errors } from "./errors.ts";
import { general } from "./general.ts";
import { panels } from "./panels.ts";
import { policies } from "./policies.ts";
import { publish } from "./publish.ts";
import { sandbox } from "./sandbox.ts";
import { settings } from "./settings.ts";
import { team } from "./team.ts";
import { transfers } from "./transfers.ts";
import { usage } from "./usage.ts";
import { versions } from "./versions.ts";

export type Words = Record<string, [english: string, french: string]>;

export const words = {
  ...general,
  ...sandbox,
  ...panels,
  ...chat,
  ...code,
  ...devops,
  ...settings,
  ...publish,
  ...policies,
  ...usage,
  ...versions,
  ...transfers,
  ...account,
  ...team,
  ...admin,
  ...errors,
};
