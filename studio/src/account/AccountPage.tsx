import "./account.css";
import { refresh } from "../api/cache.ts";
import { api } from "../api/client.ts";
import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { SaveForm } from "../settings/ChangeForm.tsx";
import { Page } from "../shell/Page.tsx";
import { Input, type Values } from "../ui/Form.tsx";
import { Badge } from "../ui/Notice.tsx";
import { Section } from "../ui/Section.tsx";
import { useMe } from "./me.tsx";
import { ProviderButton, useProvider } from "./Provider.tsx";
import { EmailInput } from "./SignIn.tsx";

async function change(body: Schemas["AccountChanges"]): Promise<void> {
  await api.PATCH("/api/v1/me", { body });
  await refresh("me");
}

export default function AccountPage() {
  const { name, email, operator } = useMe().user;
  const save = (values: Values) => change({ name: values("name"), email: values("email") || null });
  return (
    <Page title={t("account")} text={t("account.text")}>
      <Section title={t("profile")}>
        <SaveForm save={save}>
          <div className="fields">
            <Input name="name" label={t("yourName")} autoComplete="name" defaultValue={name} />
            <EmailInput
              defaultValue={email ?? ""}
              readOnly={!operator}
              hint={operator ? undefined : t("email.fixed")}
            />
          </div>
        </SaveForm>
      </Section>
      <Password />
      <Connection />
    </Page>
  );
}

function Password() {
  const { email, has_password } = useMe().user;
  const save = (values: Values) =>
    change({ password: values("password"), current_password: values("current") || null });
  return (
    <Section title={t("password")} text={t(has_password ? "password.text" : "password.none")}>
      <SaveForm
        verb={t(has_password ? "password.change" : "password.set")}
        note={email ? undefined : t("password.needsEmail")}
        save={save}
      >
        <div className="fields">
          {has_password && (
            <Input
              name="current"
              type="password"
              label={t("password.current")}
              autoComplete="current-password"
            />
          )}
          <Input
            name="password"
            type="password"
            label={t("password.new")}
            hint={t("password.hint")}
            autoComplete="new-password"
          />
        </div>
      </SaveForm>
    </Section>
  );
}

function Connection() {
  const { has_oidc } = useMe().user;
  const host = useProvider();
  return (
    host && (
      <Section title={t("provider")} text={t("provider.text", { host })} layout="card connection">
        <Badge tone={has_oidc ? "good" : "none"}>
          {t(has_oidc ? "provider.connected" : "provider.unconnected")}
        </Badge>
        <ProviderButton label={t(has_oidc ? "provider.replace" : "provider.connect")} />
      </Section>
    )
  );
}
