import { Archive, ChevronDown, Copy, Download, FileArchive } from "lucide-react";
import { useState } from "react";
import { ForEditors } from "../account/me.tsx";
import { GitDialog } from "../git/GitDialog.tsx";
import { GitItem } from "../git/GitItem.tsx";
import { t } from "../i18n/index.ts";
import { download } from "../lib/transfer.ts";
import { Button } from "../ui/Button.tsx";
import { Item, Menu } from "../ui/Menu.tsx";
import { useProject } from "./context.ts";
import { DownloadCode } from "./Download.tsx";
import { Duplicate } from "./Duplicate.tsx";
import { usePower } from "./power.ts";

const DIALOGS = { download: DownloadCode, duplicate: Duplicate, git: GitDialog };

export function ProjectMenu() {
  const { id, name, sandbox } = useProject();
  const power = usePower();
  const [dialog, show] = useState<keyof typeof DIALOGS>();
  const Shown = dialog && DIALOGS[dialog];
  const trigger = (
    <Button look="quiet">
      <span className="clip">{name}</span>
      <ChevronDown />
    </Button>
  );
  return (
    <>
      <Menu align="start" trigger={trigger}>
        <ForEditors>
          <GitItem onSelect={() => show("git")} />
        </ForEditors>
        <Item
          icon={Download}
          label={t("download.code")}
          hint={t("download.code.hint")}
          onSelect={() => show("download")}
        />
        <ForEditors>
          <Item
            icon={FileArchive}
            label={t("archive.download")}
            hint={t("archive.download.hint")}
            onSelect={() => download(`/api/v1/projects/${id}/archive`)}
          />
          <Item
            icon={Copy}
            label={t("duplicate")}
            hint={t("duplicate.hint")}
            onSelect={() => show("duplicate")}
          />
          {!sandbox.archived && sandbox.state !== "not_started" && (
            <Item
              icon={Archive}
              label={t("archive.now")}
              hint={t("archive.now.hint")}
              onSelect={() => power.mutate("archive")}
            />
          )}
        </ForEditors>
      </Menu>
      {Shown && <Shown onClose={() => show(undefined)} />}
    </>
  );
}
