import { Download, Ellipsis, FilePlus, Pencil, Trash2 } from "lucide-react";
import type { CSSProperties } from "react";
import { ForEditors } from "../account/me.tsx";
import { t } from "../i18n/index.ts";
import { download } from "../lib/transfer.ts";
import { useProject } from "../project/context.ts";
import { IconButton } from "../ui/Button.tsx";
import { Item, Menu } from "../ui/Menu.tsx";
import type { Chore } from "./Chores.tsx";
import { fileUrl } from "./files.ts";
import type { Row } from "./rows.ts";

interface Props {
  row: Row;
  place: CSSProperties;
  open: boolean;
  onOpenChange(open: boolean): void;
  onChore(chore: Chore): void;
}

/** One menu for the whole tree, laid over the row that the cursor is on. */
export function RowMenu({ row: { path, name, kind }, place, onChore, ...state }: Props) {
  const { id } = useProject();
  const chore = (kind: "create" | "rename" | "remove") => () => onChore({ kind, path });
  const label = t("tree.actions", { name });
  return (
    <Menu
      align="start"
      trigger={<IconButton icon={Ellipsis} label={label} style={place} />}
      {...state}
    >
      {kind === "folder" ? (
        <Item icon={FilePlus} label={t("file.create")} onSelect={chore("create")} />
      ) : (
        <Item
          icon={Download}
          label={t("download")}
          onSelect={() => download(fileUrl(id, path), name)}
        />
      )}
      <ForEditors>
        <Item icon={Pencil} label={t("rename")} onSelect={chore("rename")} />
        <Item icon={Trash2} label={t("delete")} danger onSelect={chore("remove")} />
      </ForEditors>
    </Menu>
  );
}
