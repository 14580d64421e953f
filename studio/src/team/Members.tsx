import { useMutation } from "@tanstack/react-query";
import { LogOut } from "lucide-react";
import { useMay, useMe } from "../account/me.tsx";
import { refresh } from "../api/cache.ts";
import { api } from "../api/client.ts";
import { usePages } from "../api/pages.tsx";
import { switchTeam } from "../api/team.ts";
import type { Role, Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { Line, Lines, RemoveButton } from "../ui/Lines.tsx";
import { Section } from "../ui/Section.tsx";
import { toast } from "../ui/Toasts.tsx";
import { RoleOptions } from "./RoleOptions.tsx";

const MEMBER = "/api/v1/members/{user}";

export function Members() {
  const members = usePages(["members"], () => api.GET("/api/v1/members"));
  return (
    <Section title={t("members")}>
      <Lines {...members} none={t("members.none")}>
        {(member) => <Member key={member.id} {...member} />}
      </Lines>
    </Section>
  );
}

async function leave(): Promise<void> {
  await api.POST("/api/v1/team/leave");
  await switchTeam("", "/");
}

function Member({ id, name, email, role }: Schemas["Member"]) {
  const isMe = useMe().user.id === id;
  const isOwner = useMay("owner");
  const params = { path: { user: id } };
  const changing = useMutation({
    async mutationFn(role: Role) {
      await api.PATCH(MEMBER, { params, body: { role } });
      await Promise.all([refresh("members"), refresh("me")]);
      toast(t("saved"));
    },
  });
  return (
    <Line title={name} details={[email, isMe && t("you")]}>
      {isOwner ? (
        <select
          className="input"
          aria-label={t("role.of", { name })}
          value={changing.isPending ? changing.variables : role}
          onChange={({ target }) => changing.mutate(target.value as Role)}
        >
          <RoleOptions />
        </select>
      ) : (
        <span className="muted">{t(`role.${role}`)}</span>
      )}
      {isMe ? (
        <RemoveButton
          icon={LogOut}
          label={t("team.leave")}
          text={t("team.leave.text")}
          verb={t("team.leave")}
          action={leave}
        />
      ) : isOwner ? (
        <RemoveButton
          label={t("removeNamed", { name })}
          text={t("members.remove.text")}
          action={() => api.DELETE(MEMBER, { params }).then(() => refresh("members"))}
        />
      ) : (
        <span className="no-button" />
      )}
    </Line>
  );
}
