import { useMutation } from "@tanstack/react-query";
import { Lock, Trash2 } from "lucide-react";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { IconButton } from "../ui/Button.tsx";
import { Input } from "../ui/Form.tsx";
import { ChangeForm, change, Section } from "./Section.tsx";

export function Variables() {
  const { id, env } = useProject();
  const removal = useMutation({
    mutationFn: (name: string) => change(id, { env: { [name]: null } }),
  });
  return (
    <Section title={t("env")} text={t("env.text")}>
      {env.length > 0 && (
        <ul className="lines">
          {env.map((name) => (
            <li key={name}>
              <code className="clip grow">{name}</code>
              <span className="row muted">
                <Lock />
                {t("env.encrypted")}
              </span>
              <IconButton
                icon={Trash2}
                label={t("removeNamed", { name })}
                busy={removal.isPending && removal.variables === name}
                onClick={() => removal.mutate(name)}
              />
            </li>
          ))}
        </ul>
      )}
      <ChangeForm
        verb={t("env.add")}
        note={t("env.note")}
        changes={(values) => ({ env: { [values("name")]: values("value") } })}
      >
        <div className="fields">
          <Input mono name="name" label={t("name")} />
          <Input mono name="value" label={t("env.value")} />
        </div>
      </ChangeForm>
    </Section>
  );
}
