// Lists of things, each with its buttons.

import "./sections.css";
import { type LucideIcon, Plus, Trash2 } from "lucide-react";
import { type ComponentType, type ReactNode, useState } from "react";
import { t } from "../i18n/index.ts";
import { Button, IconButton } from "./Button.tsx";
import { Ask } from "./Dialog.tsx";
import { Refusal } from "./Form.tsx";

interface LinesProps<T> {
  /** Undefined until they have been read. */
  items: T[] | undefined;
  error: unknown;
  /** What to say when there are none. */
  none?: string;
  children(item: T): ReactNode;
}

export function Lines<T>({ items, error, none = t("noResults"), children }: LinesProps<T>) {
  return (
    <>
      <Refusal error={error} />
      <ul className="lines roomy">
        {items?.map(children)}
        {!items?.length && !error && <li className="muted">{items ? none : t("loading")}</li>}
      </ul>
    </>
  );
}

interface LineProps {
  title: ReactNode;
  /** Those that are empty are left out. */
  details: (string | false | null | undefined)[];
  children?: ReactNode;
}

export function Line({ title, details, children }: LineProps) {
  return (
    <li>
      <div className="grow">
        <strong>{title}</strong>
        <small className="muted">{details.filter(Boolean).join(" · ")}</small>
      </div>
      {children}
    </li>
  );
}

interface RemoveProps {
  label: string;
  text: string;
  verb?: string;
  icon?: LucideIcon;
  action(): Promise<unknown>;
}

/** It asks first. */
export function RemoveButton({ label, icon = Trash2, verb = t("remove"), ...ask }: RemoveProps) {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <IconButton icon={icon} label={label} onClick={() => setAsking(true)} />
      {isAsking && (
        <Ask danger title={label} verb={verb} onClose={() => setAsking(false)} {...ask} />
      )}
    </>
  );
}

interface AddProps {
  label: string;
  dialog: ComponentType<{ onClose(): void }>;
}

/** Under a list, it opens the dialog that adds to it. */
export function AddButton({ label, dialog: Dialog }: AddProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <div className="actions">
      <Button icon={Plus} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {isOpen && <Dialog onClose={() => setOpen(false)} />}
    </div>
  );
}
