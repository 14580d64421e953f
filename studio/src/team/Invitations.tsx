import { useState } from "react";
import { refresh } from "../api/cache.ts";
import { api, data } from "../api/client.ts";
import { usePages } from "../api/pages.tsx";
import type { Role } from "../api/types.ts";
import { day } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { Input, Select, type Values } from "../ui/Form.tsx";
import { AddButton, Line, Lines, RemoveButton } from "../ui/Lines.tsx";
import { AskForSecret } from "../ui/Secret.tsx";
import { Section } from "../ui/Section.tsx";
import { RoleOptions } from "./RoleOptions.tsx";

async function withdraw(id: string): Promise<void> {
  await api.DELETE("/api/v1/invitations/{id}", { params: { path: { id } } });
  await refresh("invitations");
}

export function Invitations() {
  const invitations = usePages(["invitations"], () => api.GET("/api/v1/invitations"));
  return (
    <Section title={t("invitations")}>
      <Lines {...invitations} none={t("invitations.none")}>
        {({ id, email, role, expires_at }) => (
          <Line
            key={id}
            title={email}
            details={[t(`role.${role}`), t("expiresOn", { day: day(expires_at) })]}
          >
            <RemoveButton
              label={t("invitations.withdraw", { email })}
              text={t("invitations.withdraw.text")}
              action={() => withdraw(id)}
            />
          </Line>
        )}
      </Lines>
      <AddButton label={t("invite")} dialog={Invite} />
    </Section>
  );
}

function Invite({ onClose }: { onClose(): void }) {
  const [role, setRole] = useState<Role>("editor");
  const invite = async (values: Values) => {
    const body = { email: values("email"), role };
    const { link } = await data(api.POST("/api/v1/invitations", { body }));
    refresh("invitations");
    return link;
  };
  return (
    <AskForSecret
      title={t("invite")}
      text={t("invite.text")}
      verb={t("invite.verb")}
      result={[t("invite.link"), t("invite.link.text")]}
      action={invite}
      onClose={onClose}
    >
      <Input name="email" inputMode="email" label={t("email")} placeholder="name@example.com" />
      <Select
        label={t("role")}
        hint={t(`role.${role}.text`)}
        value={role}
        onChange={({ target }) => setRole(target.value as Role)}
      >
        <RoleOptions />
      </Select>
    </AskForSecret>
  );
}
