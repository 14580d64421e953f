import { useLocation } from "wouter";
import { api, data, inProject } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { Ask } from "../ui/Dialog.tsx";
import { Input, type Values } from "../ui/Form.tsx";
import { useProject } from "./context.ts";

export function Duplicate({ onClose }: { onClose(): void }) {
  const { id, name } = useProject();
  const [, navigate] = useLocation();
  const duplicate = async (values: Values) => {
    const request = { ...inProject(id), body: { name: values("name").trim() } };
    const copy = await data(api.POST("/api/v1/projects/{project}/duplicate", request));
    navigate(`/projects/${copy.id}`);
  };
  return (
    <Ask
      title={t("duplicate")}
      text={t("duplicate.text")}
      verb={t("duplicate")}
      action={duplicate}
      onClose={onClose}
    >
      <Input name="name" label={t("name")} defaultValue={t("duplicate.name", { name })} />
    </Ask>
  );
}
