import { KeyRound } from "lucide-react";
import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { Button } from "../ui/Button.tsx";
import { Form, Input, type Values } from "../ui/Form.tsx";

interface Props {
  secrets: Schemas["SecretRequest"][];
  isBusy: boolean;
  /** Without those that were left empty. */
  onGive(env: Record<string, string>): void;
}

export function SecretForm({ secrets, isBusy, onGive }: Props) {
  const give = (values: Values) => {
    const all = secrets.map(({ name }) => [name, values(name).trim()]);
    onGive(Object.fromEntries(all.filter(([, value]) => value)));
  };
  return (
    <Form className="stack secrets" onSubmit={give}>
      {secrets.map(({ name, purpose }) => (
        <Input key={name} name={name} type="password" mono label={name} hint={purpose} />
      ))}
      <p className="muted">{t("chat.secret.text")}</p>
      <div className="row">
        <Button type="submit" look="primary" icon={KeyRound} busy={isBusy}>
          {t("chat.secret.save")}
        </Button>
        <Button look="quiet" onClick={() => onGive({})}>
          {t("chat.secret.skip")}
        </Button>
      </div>
    </Form>
  );
}
