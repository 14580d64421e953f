import "./code.css";
import { type DragEvent, useState } from "react";
import { useMay } from "../account/me.tsx";
import { t } from "../i18n/index.ts";
import { isPhone } from "../lib/media.ts";
import { useStore } from "../lib/store.ts";
import { useProject } from "../project/context.ts";
import { Split } from "../ui/Split.tsx";
import { type Chore, ChoreDialog } from "./Chores.tsx";
import { DeskContext, useNewDesk } from "./desk.ts";
import { dropped } from "./dropped.ts";
import { Explorer } from "./Explorer.tsx";
import { OpenFiles } from "./OpenFiles.tsx";
import { useUploads } from "./uploads.tsx";
import { useWatch } from "./watch.ts";

export default function CodePanel() {
  useWatch();
  const desk = useNewDesk(useProject().id);
  const { upload, status } = useUploads();
  const mayEdit = useMay("editor");
  const [chore, setChore] = useState<Chore>();
  const [dropFolder, setDropFolder] = useState<string>();

  // A phone shows the tree or a file: the tree from when it is asked for until a file is.
  const [leftAt, setLeftAt] = useState<typeof desk.target | null>(null);
  const isBrowsing = !desk.current || leftAt === desk.target;
  const show = useStore(isPhone) ? (isBrowsing ? "first" : "second") : "both";

  const onDrag = (event: DragEvent) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (!mayEdit) return;
    const row = (event.target as Element).closest<HTMLElement>("[data-folder]");
    const folder = row?.dataset.folder ?? "";
    setDropFolder(event.type === "dragover" ? folder : undefined);
    if (event.type === "drop") upload(dropped(event.dataTransfer, folder));
  };
  return (
    <DeskContext value={desk}>
      <div
        className="column code"
        onDragOverCapture={onDrag}
        onDragLeaveCapture={onDrag}
        onDropCapture={onDrag}
      >
        <Split name="files" initial={30} show={show}>
          <Explorer onChore={setChore} onUpload={upload} footer={status} />
          <OpenFiles
            onChore={setChore}
            onBrowse={show === "both" ? undefined : () => setLeftAt(desk.target)}
          />
        </Split>
        {dropFolder !== undefined && (
          <div className="drop">
            <span>{t("upload.drop", { folder: `/${dropFolder}` })}</span>
          </div>
        )}
      </div>
      {chore && <ChoreDialog {...chore} onClose={() => setChore(undefined)} />}
    </DeskContext>
  );
}
