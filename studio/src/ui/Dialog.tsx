import "./overlays.css";
import * as Radix from "@radix-ui/react-dialog";
import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { inForm } from "../api/cache.ts";
import { t } from "../i18n/index.ts";
import { Button, IconButton } from "./Button.tsx";
import { Form, Input, Refusal, type Values } from "./Form.tsx";

interface DialogProps {
  title: string;
  text: string;
  isWide?: boolean;
  onClose(): void;
  children?: ReactNode;
}

/** It is open for as long as it is rendered. */
export function Dialog({ title, text, isWide, onClose, children }: DialogProps) {
  const [opener] = useState(findOpener);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="backdrop">
          <Radix.Content
            className={isWide ? "dialog stack wide" : "dialog stack"}
            onCloseAutoFocus={() => opener?.focus()}
          >
            <header>
              <Radix.Title>{title}</Radix.Title>
              <Radix.Description className="muted">{text}</Radix.Description>
            </header>
            {children}
            <IconButton icon={X} label={t("close")} onClick={onClose} />
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** What has the focus or, since a menu is about to go, its button. */
function findOpener(): HTMLElement | null {
  const focused = document.activeElement as HTMLElement | null;
  const button = focused?.closest("[role=menu]")?.getAttribute("aria-labelledby");
  return button ? document.getElementById(button) : focused;
}

export interface AskProps extends DialogProps {
  verb: string;
  danger?: boolean;
  disabled?: boolean;
  action(values: Values): Promise<unknown>;
}

/** A form that closes once its action has succeeded, and otherwise shows why not. */
export function Ask(props: AskProps) {
  return (
    <Dialog {...props}>
      <AskForm {...props} onDone={props.onClose} />
    </Dialog>
  );
}

export function AskForm(props: AskProps & { onDone?(): void }) {
  const { verb, danger, disabled, action, onDone, onClose, children } = props;
  const doing = useMutation({ mutationFn: action, meta: inForm });
  return (
    <Form onSubmit={(values) => doing.mutate(values, { onSuccess: onDone })}>
      {children}
      <Refusal error={doing.error} />
      <div className="actions">
        <Button onClick={onClose}>{t("cancel")}</Button>
        <Button
          type="submit"
          look={danger ? "danger" : "primary"}
          busy={doing.isPending}
          disabled={disabled}
        >
          {verb}
        </Button>
      </div>
    </Form>
  );
}

type ConfirmProps = Omit<AskProps, "action"> & {
  name: string;
  action(confirm: string): Promise<unknown>;
};

/** What cannot be undone is confirmed by typing the project's name. */
export function ConfirmByName({ name, action, ...ask }: ConfirmProps) {
  const [typed, setTyped] = useState("");
  return (
    <Ask {...ask} danger disabled={typed !== name} action={() => action(typed)}>
      <Input
        label={t("confirmByName", { name })}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
    </Ask>
  );
}
