import "./versions.css";
import { History, Plus } from "lucide-react";
import { useState } from "react";
import { ForEditors } from "../account/me.tsx";
import { api, data, inProject } from "../api/client.ts";
import { moment } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { isPhone } from "../lib/media.ts";
import { useStore } from "../lib/store.ts";
import { useProject } from "../project/context.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { Ask } from "../ui/Dialog.tsx";
import { Input, Refusal, type Values } from "../ui/Form.tsx";
import { Badge, Empty } from "../ui/Notice.tsx";
import { Split } from "../ui/Split.tsx";
import { toast } from "../ui/Toasts.tsx";
import { refreshVersions, titleOf, useVersions, VERSIONS, type Version } from "./records.ts";
import { VersionView } from "./VersionView.tsx";

export default function VersionsPanel({ isShown }: { isShown: boolean }) {
  const { id, attend } = useProject();
  const { data: page, error } = useVersions(isShown);
  const [chosenId, choose] = useState<string>();
  const [isSaving, setSaving] = useState(false);
  const isNarrow = useStore(isPhone);
  if (!page) return <Refusal error={error} />;

  const versions = page.items;
  const chosen = versions.find((it) => it.id === chosenId);
  const current = versions.find((it) => it.current);
  const shown = chosen ?? current ?? versions[0];
  const save = async (values: Values) => {
    attend();
    const body = { label: values("label") };
    const saved = await data(api.POST(VERSIONS, { ...inProject(id), body }));
    toast(t(saved.id === current?.id ? "versions.unchanged" : "saved"));
    await refreshVersions(id);
    choose(undefined);
  };
  return (
    <div className="column versions">
      {shown ? (
        <Split name="history" initial={34} show={isNarrow ? (chosen ? "second" : "first") : "both"}>
          <div className="column">
            <div className="toolbar">
              <h2 className="grow clip">{t("panel.versions")}</h2>
              <ForEditors>
                <IconButton
                  icon={Plus}
                  label={t("versions.save")}
                  onClick={() => setSaving(true)}
                />
              </ForEditors>
            </div>
            <ol className="scroll">
              {versions.map((it) => (
                <Entry key={it.id} version={it} isChosen={it === shown} onChoose={choose} />
              ))}
            </ol>
          </div>
          <VersionView
            key={shown.id}
            version={shown}
            current={current}
            onRestore={() => choose(shown.id)}
            onBack={isNarrow ? () => choose(undefined) : undefined}
          />
        </Split>
      ) : (
        <Empty icon={History} title={t("versions.none")} text={t("versions.none.text")}>
          <ForEditors>
            <Button onClick={() => setSaving(true)}>{t("versions.save")}</Button>
          </ForEditors>
        </Empty>
      )}
      {isSaving && (
        <Ask
          title={t("versions.save")}
          text={t("versions.save.text")}
          verb={t("save")}
          action={save}
          onClose={() => setSaving(false)}
        >
          <Input name="label" label={t("versions.label")} maxLength={200} />
        </Ask>
      )}
    </div>
  );
}

interface EntryProps {
  version: Version;
  isChosen: boolean;
  onChoose(id: string): void;
}

function Entry({ version, isChosen, onChoose }: EntryProps) {
  return (
    <li>
      <button type="button" aria-current={isChosen} onClick={() => onChoose(version.id)}>
        <span className="row">
          <strong className="clip grow">{titleOf(version)}</strong>
          {version.current && <Badge tone="good">{t("version.current")}</Badge>}
        </span>
        <small className="muted clip">
          {moment(version.created_at)} · {t("version.files", { count: version.changed })}
        </small>
      </button>
    </li>
  );
}
