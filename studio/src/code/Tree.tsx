import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronDown, ChevronRight, File, FileSymlink } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useMemo, useRef, useState } from "react";
import { useMay } from "../account/me.tsx";
import { t } from "../i18n/index.ts";
import { explain } from "../i18n/server.ts";
import type { Chore } from "./Chores.tsx";
import { useDesk } from "./desk.ts";
import { folderOf, lineage } from "./paths.ts";
import { RowMenu } from "./RowMenu.tsx";
import { type Row, useRows } from "./rows.ts";

const ROW_HEIGHT = matchMedia("(pointer: coarse)").matches ? 36 : 26;

export function Tree({ onChore }: { onChore(chore: Chore): void }) {
  const desk = useDesk();
  const mayEdit = useMay("editor");
  const [expanded, setExpanded] = useState<ReadonlySet<string>>(new Set([""]));
  const [cursor, setCursor] = useState<string>();
  const [isMenuOpen, setMenuOpen] = useState(false);
  const { rows: listed, error } = useRows(expanded);
  const rows = listed ?? [];
  const at = useMemo(
    () => Math.max(listed?.findIndex((it) => it.path === cursor) ?? 0, 0),
    [listed, cursor],
  );

  const scroller = useRef<HTMLDivElement>(null);
  const id = useId();
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
  });

  useEffect(() => {
    const path = desk.current;
    if (!path) return;
    setExpanded((open) => new Set([...open, ...lineage(folderOf(path))]));
    setCursor(path);
  }, [desk.current]);

  function activate({ path, kind }: Row): void {
    setCursor(path);
    if (kind !== "folder") desk.open(path);
    else if (expanded.has(path)) setExpanded(new Set([...expanded].filter((it) => it !== path)));
    else setExpanded(new Set(expanded).add(path));
  }

  function moveTo(index: number): void {
    if (!rows[index]) return;
    setCursor(rows[index].path);
    list.scrollToIndex(index);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const row = rows[at];
    if (!row) return;
    const isOpen = expanded.has(row.path);
    const toParent = () => moveTo(rows.findIndex(({ path }) => path === folderOf(row.path)));
    const action = {
      ArrowDown: () => moveTo(at + 1),
      ArrowUp: () => moveTo(at - 1),
      ArrowRight: () => (row.kind === "folder" && !isOpen ? activate(row) : moveTo(at + 1)),
      ArrowLeft: () => (isOpen ? activate(row) : toParent()),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length - 1),
      Enter: () => activate(row),
      F2: () => mayEdit && onChore({ kind: "rename", path: row.path }),
      Delete: () => mayEdit && onChore({ kind: "remove", path: row.path }),
    }[event.key];
    if (action) event.preventDefault();
    action?.();
  }

  const items = list.getVirtualItems();
  return (
    <div className="scroll tree" ref={scroller}>
      {error && <p className="muted aside">{explain(error)}</p>}
      {listed?.length === 0 && <p className="muted aside">{t("tree.empty")}</p>}
      <div
        role="tree"
        hidden={rows.length === 0}
        tabIndex={0}
        aria-label={t("files")}
        aria-activedescendant={items.some(({ index }) => index === at) ? id + at : undefined}
        style={{ height: list.getTotalSize() }}
        onKeyDown={onKeyDown}
      >
        {items.map(({ index, start }) => {
          const row = rows[index] as Row;
          const isOpen = row.kind === "folder" ? expanded.has(row.path) : undefined;
          const FileIcon = row.kind === "link" ? FileSymlink : File;
          const Icon = isOpen === undefined ? FileIcon : isOpen ? ChevronDown : ChevronRight;
          return (
            // biome-ignore lint/a11y: the tree has the focus and the keys, for all its rows
            <div
              key={row.path}
              id={id + index}
              role="treeitem"
              className={index === at ? "row cursor" : "row"}
              aria-level={row.depth + 1}
              aria-posinset={row.position}
              aria-setsize={row.siblings}
              aria-expanded={isOpen}
              aria-selected={row.path === desk.current}
              data-folder={isOpen === undefined ? folderOf(row.path) : row.path}
              style={{ top: start, height: ROW_HEIGHT, paddingLeft: 8 + 12 * row.depth }}
              onClick={() => activate(row)}
              onContextMenu={(event) => {
                event.preventDefault();
                setCursor(row.path);
                setMenuOpen(mayEdit || row.kind !== "folder");
              }}
            >
              <Icon />
              <span className="clip">{row.name}</span>
            </div>
          );
        })}
      </div>
      {rows[at] && (mayEdit || rows[at].kind !== "folder") && (
        <RowMenu
          row={rows[at]}
          place={{ top: at * ROW_HEIGHT, height: ROW_HEIGHT }}
          open={isMenuOpen}
          onOpenChange={setMenuOpen}
          onChore={onChore}
        />
      )}
    </div>
  );
}
