import { useLocation } from "wouter";
import { api, data } from "../api/client.ts";
import { useModel } from "../chat/model.ts";
import { t } from "../i18n/index.ts";
import { Ask } from "../ui/Dialog.tsx";
import { Input, TextArea, type Values } from "../ui/Form.tsx";

export function NewDeployment({ onClose }: { onClose(): void }) {
  const [, navigate] = useLocation();
  const hasModel = !!useModel()?.model;
  const deploy = async (values: Values) => {
    const token = values("token") || undefined;
    const repositories = (values("repositories").match(/\S+/g) ?? []).map((typed) => {
      const [url = "", ref] = typed.split("#");
      return { url, ref, token };
    });
    const body = {
      name: values("name").trim(),
      repositories,
      instructions: values("instructions"),
    };
    navigate(`/projects/${(await data(api.POST("/api/v1/deployments", { body }))).id}`);
  };
  return (
    <Ask
      title={t("devops")}
      text={t("devops.text")}
      verb={t("devops.verb")}
      action={deploy}
      onClose={onClose}
    >
      <Input name="name" label={t("name")} placeholder={t("newProject.example")} />
      <TextArea
        name="repositories"
        mono
        rows={3}
        label={t("devops.repositories")}
        hint={t("devops.repositories.hint")}
      />
      <Input
        name="token"
        type="password"
        mono
        label={t("devops.token")}
        hint={t("devops.token.hint")}
      />
      {hasModel ? (
        <TextArea name="instructions" rows={2} spellCheck label={t("devops.instructions")} />
      ) : (
        <p className="muted">{t("devops.noModel")}</p>
      )}
    </Ask>
  );
}
