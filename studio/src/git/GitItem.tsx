// The project menu's way to Git, which says whether there is work that exists nowhere else.

import { GitBranch } from "lucide-react";
import { t } from "../i18n/index.ts";
import { isReady, useProject } from "../project/context.ts";
import { Item } from "../ui/Menu.tsx";
import { safety, useRemote, useStatus } from "./records.ts";

export function GitItem({ onSelect }: { onSelect(): void }) {
  const remote = useRemote();
  const { sandbox } = useProject();
  const { data: status } = useStatus(!!remote && isReady(sandbox));
  const label = t(remote ? "git" : "git.connect");
  const hint = remote ? (status ? safety(status) : t("git.hint")) : t("git.onlyHere");
  return <Item icon={GitBranch} label={label} hint={hint} onSelect={onSelect} />;
}
