import { KeyRound } from "lucide-react";
import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { Button } from "../ui/Button.tsx";
import { Form, Input, type Values } from "../ui/Form.tsx";
import { useSend } from "./sending.ts";

export function SecretForm({ secrets }: { secrets: Schemas["SecretRequest"][] }) {
  const sending = useSend();
  const give = (values: Values) => {
    const names = secrets.map(({ name }) => name).filter((name) => values(name).trim());
    const env = Object.fromEntries(names.map((name) => [name, values(name).trim()]));
    const text = t(names.length ? "chat.secret.given" : "chat.secret.withheld", {
      names: names.join(", "),
    });
    sending.mutate({ text, env });
  };
  return (
    <Form className="stack secrets" onSubmit={give}>
      {secrets.map(({ name, purpose }) => (
        <Input key={name} name={name} type="password" mono label={name} hint={purpose} />
      ))}
      <p className="muted">{t("chat.secret.text")}</p>
      <div className="row">
        <Button type="submit" look="primary" icon={KeyRound} busy={sending.isPending}>
          {t("chat.secret.save")}
        </Button>
        <Button look="quiet" onClick={() => give(() => "")}>
          {t("chat.secret.skip")}
        </Button>
      </div>
    </Form>
  );
}
