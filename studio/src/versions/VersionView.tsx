// One version: what it changed, and the way to it.

import { ArrowLeft, Redo2, Trash2, Undo2 } from "lucide-react";
import { useState } from "react";
import { ForEditors } from "../account/me.tsx";
import { api } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { Ask } from "../ui/Dialog.tsx";
import { Notice } from "../ui/Notice.tsx";
import { toast } from "../ui/Toasts.tsx";
import { Diff } from "./Diff.tsx";
import { refreshVersions, titleOf, useRestore, VERSIONS, type Version } from "./records.ts";

interface Props {
  version: Version;
  current: Version | undefined;
  onRestore(): void;
  /** To the list, where that is not in sight. */
  onBack: (() => void) | undefined;
}

export function VersionView({ version, current, onRestore, onBack }: Props) {
  const { id: project, attend } = useProject();
  const restoring = useRestore();
  const [isRemoving, setRemoving] = useState(false);
  const isAhead = !!current && Date.parse(version.created_at) > Date.parse(current.created_at);
  const kept = restoring.data?.kept ?? [];
  const restore = () => {
    onRestore();
    restoring.mutate(version.id, { onSuccess: () => toast(t("version.restored")) });
  };
  const remove = async () => {
    attend();
    const params = { path: { project, version: version.id } };
    await api.DELETE(`${VERSIONS}/{version}`, { params }).finally(() => refreshVersions(project));
  };
  return (
    <>
      <div className="toolbar">
        {onBack && <IconButton icon={ArrowLeft} label={t("versions.all")} onClick={onBack} />}
        <h2 className="grow clip" title={titleOf(version)}>
          {titleOf(version)}
        </h2>
        <ForEditors>
          <IconButton icon={Trash2} label={t("version.remove")} onClick={() => setRemoving(true)} />
          <Button icon={isAhead ? Redo2 : Undo2} busy={restoring.isPending} onClick={restore}>
            {t(isAhead ? "version.forward" : "version.back")}
          </Button>
        </ForEditors>
      </div>
      <div className="scroll stack changes">
        {kept.length > 0 && (
          <Notice tone="warn">{t("version.kept", { paths: kept.join(", ") })}</Notice>
        )}
        {version.too_large.length > 0 && (
          <Notice tone="none">
            {t("version.tooLarge", { paths: version.too_large.join(", ") })}
          </Notice>
        )}
        <Diff project={project} from={version.parent} to={version.id} />
      </div>
      {isRemoving && (
        <Ask
          danger
          title={t("version.remove")}
          text={t("version.remove.text")}
          verb={t("delete")}
          action={remove}
          onClose={() => setRemoving(false)}
        />
      )}
    </>
  );
}
