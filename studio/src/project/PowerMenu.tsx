import { Pause, Play, Power, PowerOff, RotateCw, Trash2 } from "lucide-react";
import { useState } from "react";
import { cache } from "../api/cache.ts";
import { api } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { IconButton } from "../ui/Button.tsx";
import { ConfirmByName } from "../ui/Dialog.tsx";
import { Item, Menu } from "../ui/Menu.tsx";
import { useProject } from "./context.ts";
import { actionLabel, usePower } from "./power.ts";

const ICONS = { start: Play, pause: Pause, restart: RotateCw, stop: PowerOff, delete: Trash2 };

export function PowerMenu() {
  const { id, name, sandbox } = useProject();
  const power = usePower();
  const [isOpen, setOpen] = useState(false);
  const [isConfirming, setConfirming] = useState(false);
  const isWaiting = sandbox.actions.length === 0 || power.isPending;
  if (isWaiting && isOpen) setOpen(false);

  const deleteFiles = async (confirm: string) => {
    const params = { path: { project: id }, query: { confirm, wait: false } };
    await api.DELETE("/api/v1/projects/{project}/sandbox", { params });
    cache.resetQueries({ queryKey: ["files", id] });
  };
  return (
    <>
      <Menu
        open={isOpen}
        onOpenChange={setOpen}
        trigger={<IconButton look="plain" icon={Power} label={t("power")} busy={isWaiting} />}
      >
        {sandbox.actions.map((action) => (
          <Item
            key={action}
            icon={ICONS[action]}
            label={actionLabel(action, sandbox)}
            hint={t(`power.${action}.hint`)}
            danger={action === "delete"}
            onSelect={() => (action === "delete" ? setConfirming(true) : power.mutate(action))}
          />
        ))}
      </Menu>
      {isConfirming && (
        <ConfirmByName
          name={name}
          title={t("power.delete.title")}
          text={t("power.delete.text")}
          verb={t("power.delete")}
          action={deleteFiles}
          onClose={() => setConfirming(false)}
        />
      )}
    </>
  );
}
