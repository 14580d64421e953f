import { useMutation } from "@tanstack/react-query";
import { Lock, Trash2 } from "lucide-react";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { IconButton } from "../ui/Button.tsx";
import { TextArea } from "../ui/Form.tsx";
import { Section } from "../ui/Section.tsx";
import { ChangeForm, change } from "./ChangeForm.tsx";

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
        changes={(values) => ({ dotenv: values("dotenv") })}
      >
        <TextArea mono name="dotenv" rows={3} label={t("env.paste")} placeholder="API_KEY=…" />
      </ChangeForm>
    </Section>
  );
}
