import { useState } from "react";
import { useLocation } from "wouter";
import { cache } from "../api/cache.ts";
import { api } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { forget } from "../lib/remembered.ts";
import { useProject } from "../project/context.ts";
import { Button } from "../ui/Button.tsx";
import { ConfirmByName } from "../ui/Dialog.tsx";
import { Section } from "../ui/Section.tsx";

export function Removal() {
  const { id, name } = useProject();
  const [, navigate] = useLocation();
  const [isConfirming, setConfirming] = useState(false);
  const remove = async (confirm: string) => {
    const params = { path: { project: id }, query: { confirm } };
    await api.DELETE("/api/v1/projects/{project}", { params });
    forget(`project.${id}.`);
    cache.removeQueries({ queryKey: ["projects"] });
    navigate("/");
  };
  return (
    <Section title={t("removal")}>
      <div className="row spread">
        <p className="muted">{t("removal.text")}</p>
        <Button look="danger" onClick={() => setConfirming(true)}>
          {t("removal")}
        </Button>
      </div>
      {isConfirming && (
        <ConfirmByName
          name={name}
          title={t("removal")}
          text={t("removal.text")}
          verb={t("removal")}
          action={remove}
          onClose={() => setConfirming(false)}
        />
      )}
    </Section>
  );
}
