import { useState } from "react";
import { t } from "../i18n/index.ts";
import { Button } from "./Button.tsx";
import { Copy } from "./Copy.tsx";
import { AskForm, type AskProps, Dialog } from "./Dialog.tsx";
import type { Values } from "./Form.tsx";

interface Props extends AskProps {
  /** The secret's name, and what to do with it. */
  result: [label: string, text: string];
  action(values: Values): Promise<string | null | undefined>;
}

/** A form whose answer holds a secret, which the server gives only this once. */
export function AskForSecret({ result: [label, text], action, ...ask }: Props) {
  const [secret, setSecret] = useState<string | null>();
  if (!secret) {
    return (
      <Dialog {...ask}>
        <AskForm {...ask} action={(values) => action(values).then(setSecret)} />
      </Dialog>
    );
  }
  return (
    <Dialog title={label} text={text} onClose={ask.onClose}>
      <Copy label={label} text={secret} />
      <div className="actions">
        <Button look="primary" onClick={ask.onClose}>
          {t("done")}
        </Button>
      </div>
    </Dialog>
  );
}
