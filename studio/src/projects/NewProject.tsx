import { useQuery } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { api, data } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { translate } from "../i18n/server.ts";
import { Ask } from "../ui/Dialog.tsx";
import { Input, Refusal, type Values } from "../ui/Form.tsx";
import { StarterTile, starterTitle } from "./starters.tsx";

export function NewProject({ onClose }: { onClose(): void }) {
  const [, navigate] = useLocation();
  const starters = useQuery({
    queryKey: ["starters"],
    queryFn: () => data(api.GET("/api/v1/starters")),
  });
  const choices = starters.data && [
    ...starters.data.items.map(({ name, description }) => ({ name, text: translate(description) })),
    { name: "", text: t("starter.none.text") },
  ];
  const create = async (values: Values) => {
    const body = { name: values("name").trim(), starter: values("starter") || null };
    const project = await data(api.POST("/api/v1/projects", { body }));
    navigate(`/projects/${project.id}`);
  };
  return (
    <Ask
      title={t("newProject")}
      text={t("newProject.text")}
      verb={t("create")}
      disabled={!choices}
      action={create}
      onClose={onClose}
    >
      <Input name="name" label={t("name")} placeholder={t("newProject.example")} />
      <fieldset className="field">
        <legend>{t("starter")}</legend>
        <div className="starters">
          {choices?.map(({ name, text }, index) => (
            <label key={name} className="row">
              <StarterTile starter={name} />
              <span className="grow">
                <strong>{starterTitle(name)}</strong>
                <span className="muted">{text}</span>
              </span>
              <input type="radio" name="starter" value={name} defaultChecked={index === 0} />
            </label>
          ))}
        </div>
      </fieldset>
      <Refusal error={starters.error} />
    </Ask>
  );
}
