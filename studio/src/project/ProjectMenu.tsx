import { Archive, ChevronDown, Download } from "lucide-react";
import { t } from "../i18n/index.ts";
import { download } from "../lib/transfer.ts";
import { Button } from "../ui/Button.tsx";
import { Item, Menu } from "../ui/Menu.tsx";
import { useProject } from "./context.ts";
import { usePower } from "./power.ts";

export function ProjectMenu() {
  const { id, name, sandbox } = useProject();
  const power = usePower();
  const trigger = (
    <Button look="quiet">
      <span className="clip">{name}</span>
      <ChevronDown />
    </Button>
  );
  return (
    <Menu align="start" trigger={trigger}>
      <Item
        icon={Download}
        label={t("archive.download")}
        hint={t("archive.download.hint")}
        onSelect={() => download(`/api/v1/projects/${id}/archive`)}
      />
      {!sandbox.archived && sandbox.state !== "not_started" && (
        <Item
          icon={Archive}
          label={t("archive.now")}
          hint={t("archive.now.hint")}
          onSelect={() => power.mutate("archive")}
        />
      )}
    </Menu>
  );
}
