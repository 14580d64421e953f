import { useMutation } from "@tanstack/react-query";
import { Lock, Trash2 } from "lucide-react";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { IconButton } from "../ui/Button.tsx";
import { TextArea } from "../ui/Form.tsx";
import { Section } from "../ui/Section.tsx";
import { change, SaveForm } from "./ChangeForm.tsx";

export function Variables() {
  const { id, env } = useProject();
  return (
    <Section title={t("env")} text={t("env.text")}>
      <VariableList env={env} note={t("env.note")} save={(changes) => change(id, changes)} />
    </Section>
  );
}

interface Props {
  env: string[];
  note?: string;
  save(changes: { env?: Record<string, null>; dotenv?: string }): Promise<unknown>;
}

export function VariableList({ env, note, save }: Props) {
  const removal = useMutation({ mutationFn: (name: string) => save({ env: { [name]: null } }) });
  return (
    <>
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
      <SaveForm
        verb={t("env.add")}
        note={note}
        save={(values) => save({ dotenv: values("dotenv") })}
      >
        <TextArea mono name="dotenv" rows={3} label={t("env.paste")} placeholder="API_KEY=…" />
      </SaveForm>
    </>
  );
}
