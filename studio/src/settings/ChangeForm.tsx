import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { inForm, refresh } from "../api/cache.ts";
import { api, inProject } from "../api/client.ts";
import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { Button } from "../ui/Button.tsx";
import { Form, Refusal, type Values } from "../ui/Form.tsx";
import { toast } from "../ui/Toasts.tsx";

type Changes = Schemas["ProjectChanges"];

export async function change(project: string, body: Changes): Promise<void> {
  await api.PATCH("/api/v1/projects/{project}", { ...inProject(project), body });
  await Promise.all([refresh("project"), refresh("records", project)]);
}

interface SaveFormProps {
  verb?: string;
  /** What saving will do besides, such as a restart. */
  note?: string;
  save(values: Values): Promise<unknown>;
  children: ReactNode;
}

type ChangeFormProps = Omit<SaveFormProps, "save"> & { changes(values: Values): Changes };

export function ChangeForm({ changes, ...form }: ChangeFormProps) {
  const { id } = useProject();
  return <SaveForm {...form} save={(values) => change(id, changes(values))} />;
}

export function SaveForm({ verb, note, save, children }: SaveFormProps) {
  const saving = useMutation({ mutationFn: save, meta: inForm });
  const submit = (values: Values, form: HTMLFormElement) => {
    const typed = () => JSON.stringify([...new FormData(form)]);
    const sent = typed();
    saving.mutate(values, {
      onSuccess() {
        // The fields' defaults are by now what the server has, but typing may have gone on.
        if (typed() === sent) form.reset();
        toast(t("saved"));
      },
    });
  };
  return (
    <Form onSubmit={submit}>
      {children}
      <Refusal error={saving.error} />
      <div className="row">
        <p className="muted grow">{note}</p>
        <Button type="submit" busy={saving.isPending}>
          {verb ?? t("save")}
        </Button>
      </div>
    </Form>
  );
}
