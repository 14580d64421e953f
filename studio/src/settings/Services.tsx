import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { refresh } from "../api/cache.ts";
import { api } from "../api/client.ts";
import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { isJob, useServices } from "../project/records.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { Ask } from "../ui/Dialog.tsx";
import { Input, numberIn, type Values } from "../ui/Form.tsx";
import { Section } from "../ui/Section.tsx";

const SERVICE = "/api/v1/projects/{project}/services/{name}";

export function Services() {
  const { id } = useProject();
  const services = useServices()?.filter((service) => !isJob(service));
  const [edited, edit] = useState<Partial<Schemas["Service"]>>();
  const [doomed, doom] = useState<string>();
  const remove = async (name: string) => {
    await api.DELETE(SERVICE, { params: { path: { project: id, name } } });
    await refresh("records", id);
  };
  return (
    <Section title={t("services")} text={t("services.text")}>
      <ul className="lines">
        {services?.map((service) => (
          <li key={service.name}>
            <h3>{service.name}</h3>
            <code className="muted clip grow">{service.command}</code>
            {service.port && <code className="muted">:{service.port}</code>}
            <IconButton
              icon={Pencil}
              label={t("editNamed", { name: service.name })}
              onClick={() => edit(service)}
            />
            <IconButton
              icon={Trash2}
              label={t("removeNamed", { name: service.name })}
              onClick={() => doom(service.name)}
            />
          </li>
        ))}
        {services?.length === 0 && <li className="muted">{t("services.none")}</li>}
      </ul>
      <div className="actions">
        <Button icon={Plus} onClick={() => edit({})}>
          {t("services.add")}
        </Button>
      </div>
      {edited && <Declaration {...edited} onClose={() => edit(undefined)} />}
      {doomed && (
        <Ask
          title={t("removeNamed", { name: doomed })}
          text={t("services.remove.text")}
          verb={t("delete")}
          danger
          action={() => remove(doomed)}
          onClose={() => doom(undefined)}
        />
      )}
    </Section>
  );
}

function Declaration({
  name,
  command,
  port,
  onClose,
}: Partial<Schemas["Service"]> & { onClose(): void }) {
  const { id, attend } = useProject();
  const [typedName, setTypedName] = useState(name ?? "");
  const declare = async (values: Values) => {
    attend();
    await api.PUT(SERVICE, {
      params: { path: { project: id, name: typedName } },
      body: { command: values("command"), port: numberIn(values("port")) },
    });
    await refresh("records", id);
  };
  return (
    <Ask
      title={name ? t("editNamed", { name }) : t("services.add")}
      text={t("services.add.text")}
      verb={t("save")}
      disabled={!typedName}
      action={declare}
      onClose={onClose}
    >
      {!name && (
        <Input
          label={t("name")}
          placeholder="api"
          onChange={({ target }) => setTypedName(target.value.trim())}
        />
      )}
      <Input
        mono
        name="command"
        label={t("command")}
        placeholder="npm run dev"
        defaultValue={command}
      />
      <Input
        name="port"
        type="number"
        label={t("port")}
        hint={t("services.port.hint")}
        defaultValue={port ?? ""}
      />
    </Ask>
  );
}
