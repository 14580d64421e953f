// It stands in place of the page that was asked for, which then loads at the same address.

import { api } from "../api/client.ts";
import { load } from "../api/team.ts";
import { t } from "../i18n/index.ts";
import { Copy } from "../ui/Copy.tsx";
import { Input, type Values } from "../ui/Form.tsx";
import { Notice } from "../ui/Notice.tsx";
import { Door, DoorForm, OrProvider } from "./Door.tsx";

export default function SignIn({ isLinkSpent }: { isLinkSpent: boolean }) {
  return (
    <Door title={t("signIn")}>
      {isLinkSpent && <Notice tone="warn">{t("signIn.spent")}</Notice>}
      <WaysIn next={() => load(isLinkSpent ? "/" : undefined)} />
      <footer className="field">
        <p>{t("signIn.text")}</p>
        <Copy label={t("command")} text="sablon login" />
      </footer>
    </Door>
  );
}

interface Props {
  email?: string;
  verb?: string;
  /** What follows a password that is right. */
  next(): Promise<unknown>;
}

export function WaysIn({ email, verb = t("signIn.verb"), next }: Props) {
  const signIn = async (values: Values) => {
    const body = { email: values("email"), password: values("password") };
    await api.POST("/api/v1/sign-in/password", { body });
    await next();
  };
  return (
    <>
      <DoorForm verb={verb} action={signIn}>
        <EmailInput defaultValue={email} readOnly={!!email} />
        <Input
          name="password"
          type="password"
          label={t("password")}
          autoComplete="current-password"
        />
      </DoorForm>
      <OrProvider />
    </>
  );
}

export function EmailInput(props: { defaultValue?: string; readOnly: boolean; hint?: string }) {
  // As `type="email"`, Chromium would send a domain that has accents in Punycode.
  return (
    <Input name="email" inputMode="email" label={t("email")} autoComplete="username" {...props} />
  );
}
