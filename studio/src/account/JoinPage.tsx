// Where an invitation's link leads, whether or not anyone is signed in.

import { useQuery } from "@tanstack/react-query";
import { MailX } from "lucide-react";
import { use } from "react";
import { useLocationProperty } from "wouter/use-browser-location";
import { api, data } from "../api/client.ts";
import { switchTeam } from "../api/team.ts";
import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { explain } from "../i18n/server.ts";
import { Plain } from "../shell/Header.tsx";
import { Input, type Values } from "../ui/Form.tsx";
import { Empty, Notice } from "../ui/Notice.tsx";
import { Door, DoorForm, OrProvider } from "./Door.tsx";
import { MeContext } from "./me.tsx";
import { EmailInput, WaysIn } from "./SignIn.tsx";
import { signOut } from "./session.ts";

export default function JoinPage() {
  const code = useLocationProperty(() => location.hash.slice(1));
  const { data: invitation, error } = useQuery({
    queryKey: ["invitation", code],
    queryFn: () => data(api.POST("/api/v1/sign-in/invitation", { body: { code } })),
    staleTime: Infinity,
  });
  if (invitation) {
    const { team, role } = invitation;
    const text = t("join.text", { role: t(`role.${role}`), may: t(`role.${role}.text`) });
    return (
      <Door key={code} title={t("join", { team })} text={text}>
        <Accepting code={code} {...invitation} />
      </Door>
    );
  }
  return (
    <Plain>
      {error && (
        <Empty icon={MailX} title={t("join.failed")} text={explain(error)}>
          <a href="/" className="button">
            {t("join.home")}
          </a>
        </Empty>
      )}
    </Plain>
  );
}

function Accepting({ code, email, has_account }: Schemas["InvitationView"] & { code: string }) {
  const user = use(MeContext)?.user;
  const join = async () => {
    const team = await data(api.POST("/api/v1/me/teams", { body: { code } }));
    await switchTeam(team.id, "/");
  };
  const signUp = async (values: Values) => {
    const body = { code, name: values("name"), password: values("password") };
    await api.POST("/api/v1/sign-in/new-account", { body });
    await switchTeam("", "/");
  };
  if (user?.email === email) return <DoorForm verb={t("join.verb")} action={join} />;
  if (user) {
    return (
      <DoorForm verb={t("signOut")} action={() => signOut()}>
        <Notice tone="warn">{t("join.other", { email, user: user.email ?? user.name })}</Notice>
      </DoorForm>
    );
  }
  if (has_account) return <WaysIn email={email} verb={t("join.signIn")} next={join} />;
  return (
    <>
      <DoorForm verb={t("join.signUp")} action={signUp}>
        <EmailInput defaultValue={email} readOnly />
        <Input name="name" label={t("yourName")} autoComplete="name" />
        <Input
          name="password"
          type="password"
          label={t("password")}
          hint={t("password.hint")}
          autoComplete="new-password"
        />
      </DoorForm>
      <OrProvider invitation={code} />
    </>
  );
}
