import { Ellipsis, KeyRound, Shield, ShieldOff, Trash2 } from "lucide-react";
import { useState } from "react";
import { useMe } from "../account/me.tsx";
import { refresh } from "../api/cache.ts";
import { api, data } from "../api/client.ts";
import { usePages } from "../api/pages.tsx";
import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { IconButton } from "../ui/Button.tsx";
import { Ask } from "../ui/Dialog.tsx";
import { Line, Lines } from "../ui/Lines.tsx";
import { Item, Menu } from "../ui/Menu.tsx";
import { Badge } from "../ui/Notice.tsx";
import { AskForSecret } from "../ui/Secret.tsx";
import { Section } from "../ui/Section.tsx";

const USER = "/api/v1/admin/users/{user}";

export function Users() {
  const users = usePages(["admin", "users"], (page) => api.GET("/api/v1/admin/users", page));
  const me = useMe().user.id;
  return (
    <Section title={t("users")} text={t("users.text")}>
      <Lines {...users}>
        {(user) => (
          <Line
            key={user.id}
            title={user.name}
            details={[
              user.email,
              user.invited_by && t("users.invitedBy", { name: user.invited_by }),
              user.has_password && t("password"),
              user.has_oidc && t("provider"),
              user.id === me && t("you"),
            ]}
          >
            {user.operator && <Badge tone="rest">{t("role.operator")}</Badge>}
            {/* Nobody locks themselves out by a slip. */}
            {user.id === me ? <span className="no-button" /> : <Actions {...user} />}
          </Line>
        )}
      </Lines>
      {users.more}
    </Section>
  );
}

function Actions({ id, name, operator }: Schemas["User"]) {
  const [asked, ask] = useState<"promote" | "demote" | "reset" | "remove">();
  const params = { path: { user: id } };
  const turn = operator ? "demote" : "promote";
  const dialog = asked && {
    title: name,
    text: t(`user.${asked}.text`),
    verb: t(`user.${asked}`),
    danger: asked !== "promote",
    onClose: () => ask(undefined),
  };
  const reset = async () => {
    const { link } = await data(api.POST(`${USER}/reset`, { params }));
    refresh("admin");
    return link;
  };
  const change = async () => {
    await (asked === "remove"
      ? api.DELETE(USER, { params })
      : api.PATCH(USER, { params, body: { operator: asked === "promote" } }));
    await refresh("admin");
  };
  return (
    <>
      <Menu trigger={<IconButton icon={Ellipsis} label={t("tree.actions", { name })} />}>
        <Item
          icon={operator ? ShieldOff : Shield}
          label={t(`user.${turn}`)}
          onSelect={() => ask(turn)}
        />
        <Item icon={KeyRound} label={t("user.reset")} onSelect={() => ask("reset")} />
        <Item icon={Trash2} label={t("user.remove")} danger onSelect={() => ask("remove")} />
      </Menu>
      {dialog && asked === "reset" && (
        <AskForSecret {...dialog} result={[t("user.link"), t("user.link.text")]} action={reset} />
      )}
      {dialog && asked !== "reset" && <Ask {...dialog} action={change} />}
    </>
  );
}
