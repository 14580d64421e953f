import { useState } from "react";
import { useMay, useRoles } from "../account/me.tsx";
import { refresh } from "../api/cache.ts";
import { api, data } from "../api/client.ts";
import { usePages } from "../api/pages.tsx";
import type { Role, Schemas } from "../api/types.ts";
import { moment } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { Input, Select, type Values } from "../ui/Form.tsx";
import { AddButton, Line, Lines, RemoveButton } from "../ui/Lines.tsx";
import { AskForSecret } from "../ui/Secret.tsx";
import { Section } from "../ui/Section.tsx";
import { RoleOptions } from "./RoleOptions.tsx";

type Kind = Schemas["KeyKind"];

/** With the least role that may make one. */
const KINDS: [Kind, Role][] = [
  ["api", "viewer"],
  ["e2b", "editor"],
  ["metrics", "operator"],
];

async function revoke(id: string): Promise<void> {
  await api.DELETE("/api/v1/tokens/{id}", { params: { path: { id } } });
  await refresh("tokens");
}

export function Tokens() {
  const tokens = usePages(["tokens"], () => api.GET("/api/v1/tokens"));
  return (
    <Section title={t("tokens")} text={t(useMay("owner") ? "tokens.all" : "tokens.own")}>
      <Lines {...tokens} none={t("tokens.none")}>
        {({ id, name, kind, role, project, made_by, expires_at }) => (
          <Line
            key={id}
            title={name}
            details={[
              t(`token.${kind}`),
              t(`role.${role}`),
              project && t("token.oneProject"),
              made_by,
              expires_at ? t("expiresOn", { day: moment(expires_at) }) : t("token.lasting"),
            ]}
          >
            <RemoveButton
              label={t("token.revoke", { name })}
              text={t("token.revoke.text")}
              verb={t("token.revoke.verb")}
              action={() => revoke(id)}
            />
          </Line>
        )}
      </Lines>
      <AddButton label={t("token.new")} dialog={NewToken} />
    </Section>
  );
}

function NewToken({ onClose }: { onClose(): void }) {
  const roles = useRoles();
  const [kind, setKind] = useState<Kind>("api");
  const make = async (values: Values) => {
    const given = (name: string) => values(name).trim() || undefined;
    const [role, project] = [given("role") as Role | undefined, given("project")];
    const body = { name: values("name"), kind, role, project, expires_in: given("lifetime") };
    const { token } = await data(api.POST("/api/v1/tokens", { body }));
    refresh("tokens");
    return token;
  };
  return (
    <AskForSecret
      title={t("token.new")}
      text={t("token.new.text")}
      verb={t("create")}
      result={[t("token"), t("shownOnce")]}
      action={make}
      onClose={onClose}
    >
      <div className="fields">
        <Input name="name" label={t("name")} placeholder="ci" />
        <Select label={t("token.kind")} onChange={({ target }) => setKind(target.value as Kind)}>
          {KINDS.filter(([, least]) => roles.includes(least)).map(([kind]) => (
            <option key={kind} value={kind}>
              {t(`token.${kind}`)}
            </option>
          ))}
        </Select>
      </div>
      {kind === "api" && (
        <div className="fields">
          <Select name="role" label={t("role")} defaultValue={roles.slice(0, 2).at(-1)}>
            <RoleOptions roles={roles} />
          </Select>
          <Input name="project" label={t("token.project")} placeholder={t("projects.all")} />
        </div>
      )}
      <Input
        name="lifetime"
        label={t("token.lifetime")}
        hint={t(kind === "api" ? "token.lifetime.api" : "token.lifetime.else")}
      />
    </AskForSecret>
  );
}
