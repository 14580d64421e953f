// The parts of the pages that lead in.

import "./account.css";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { inForm } from "../api/cache.ts";
import { t } from "../i18n/index.ts";
import { Plain } from "../shell/Header.tsx";
import { useTitle } from "../shell/title.ts";
import { Button } from "../ui/Button.tsx";
import { Form, Refusal, type Values } from "../ui/Form.tsx";
import { ProviderButton, useProvider } from "./Provider.tsx";

interface DoorProps {
  title: string;
  text?: string;
  children: ReactNode;
}

export function Door({ title, text, children }: DoorProps) {
  useTitle(title);
  return (
    <Plain>
      <div className="scroll door">
        <div className="stack">
          <header>
            <h2 className="page-title">{title}</h2>
            {text && <p className="muted">{text}</p>}
          </header>
          {children}
        </div>
      </div>
    </Plain>
  );
}

interface FormProps {
  verb: string;
  action(values: Values): Promise<unknown>;
  children?: ReactNode;
}

export function DoorForm({ verb, action, children }: FormProps) {
  const entering = useMutation({ mutationFn: action, meta: inForm });
  return (
    <Form onSubmit={(values) => entering.mutate(values)}>
      {children}
      <Refusal error={entering.error} />
      <Button type="submit" look="primary" busy={entering.isPending}>
        {verb}
      </Button>
    </Form>
  );
}

export function OrProvider({ invitation }: { invitation?: string }) {
  const host = useProvider();
  return (
    host && (
      <>
        <p className="row muted or">{t("or")}</p>
        <ProviderButton label={t("provider.continue", { host })} invitation={invitation} />
      </>
    )
  );
}
