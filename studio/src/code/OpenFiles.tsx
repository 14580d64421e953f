import { FileCode, FolderTree } from "lucide-react";
import { t } from "../i18n/index.ts";
import { isReady, useProject } from "../project/context.ts";
import { NotReady } from "../project/NotReady.tsx";
import { IconButton } from "../ui/Button.tsx";
import { Empty } from "../ui/Notice.tsx";
import { Tab } from "../ui/Tab.tsx";
import type { Chore } from "./Chores.tsx";
import { useDesk } from "./desk.ts";
import { FileView } from "./FileView.tsx";
import { nameOf } from "./paths.ts";

interface Props {
  onChore(chore: Chore): void;
  /** Goes back to the tree, where it is not in view. */
  onBrowse?(): void;
}

export function OpenFiles({ onChore, onBrowse }: Props) {
  const { sandbox } = useProject();
  const desk = useDesk();
  if (!desk.current && !isReady(sandbox)) return <NotReady />;
  if (!desk.current)
    return <Empty icon={FileCode} title={t("code.none")} text={t("code.none.text")} />;

  const close = (path: string) =>
    desk.draftOf(path) ? onChore({ kind: "discard", path }) : desk.close(path);
  return (
    <>
      <div className="toolbar">
        {onBrowse && <IconButton icon={FolderTree} label={t("files")} onClick={onBrowse} />}
        <div className="strip">
          {desk.paths.map((path) => (
            <Tab
              key={path}
              name={nameOf(path)}
              title={path}
              isCurrent={path === desk.current}
              onSelect={() => desk.open(path)}
              onClose={() => close(path)}
            >
              {desk.draftOf(path) && <span className="dot" role="img" aria-label={t("unsaved")} />}
            </Tab>
          ))}
        </div>
      </div>
      {desk.paths.map((path) => (
        <FileView key={path} path={path} />
      ))}
    </>
  );
}
