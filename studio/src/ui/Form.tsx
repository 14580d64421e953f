import "./controls.css";
import { Search } from "lucide-react";
import { type ComponentProps, type ElementType, type ReactNode, useId } from "react";
import { explain } from "../i18n/server.ts";
import { Notice } from "./Notice.tsx";

/** Gives the text of a field, by its name. */
export type Values = (name: string) => string;

/** Undefined for a field that is left empty. */
export const numberIn = (text: string) => (text.trim() ? Number(text) : undefined);

interface FormProps {
  onSubmit(values: Values, form: HTMLFormElement): void;
  className?: string;
  children: ReactNode;
}

/** The server judges the values: the browser would do so in its own language, not the Studio's. */
export function Form({ onSubmit, className = "stack", children }: FormProps) {
  return (
    <form
      noValidate
      className={className}
      onSubmit={(event) => {
        event.preventDefault();
        const fields = new FormData(event.currentTarget);
        onSubmit((name) => String(fields.get(name) ?? ""), event.currentTarget);
      }}
    >
      {children}
    </form>
  );
}

export function Refusal({ error }: { error: unknown }) {
  return error ? <Notice tone="bad">{explain(error)}</Notice> : null;
}

/** Names, commands and paths are not prose. */
export const VERBATIM = { autoComplete: "off", autoCapitalize: "off", spellCheck: false };

interface Labels {
  label: string;
  hint?: string;
  mono?: boolean;
}

type FieldProps<Tag extends "input" | "textarea" | "select"> = Labels & ComponentProps<Tag>;

function Field({ tag: Control, label, hint, mono, ...props }: Labels & { tag: ElementType }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <Control
        id={id}
        className={mono ? "input mono" : "input"}
        aria-describedby={hint && `${id}-hint`}
        {...VERBATIM}
        {...props}
      />
      {hint && <p id={`${id}-hint`}>{hint}</p>}
    </div>
  );
}

export const Input = (props: FieldProps<"input">) => <Field tag="input" {...props} />;
export const TextArea = (props: FieldProps<"textarea">) => <Field tag="textarea" {...props} />;
export const Select = (props: FieldProps<"select">) => <Field tag="select" {...props} />;

/** Its value is empty unless it is ticked. */
export function Check({ label, ...props }: ComponentProps<"input"> & { label: string }) {
  return (
    <label className="row check">
      <input type="checkbox" {...props} />
      {label}
    </label>
  );
}

interface SearchProps extends Omit<ComponentProps<"input">, "onChange"> {
  label: string;
  onChange(text: string): void;
}

export function SearchBox({ label, onChange, className = "", ...props }: SearchProps) {
  return (
    <div className={`search ${className}`}>
      <Search />
      <input
        type="search"
        className="input"
        aria-label={label}
        placeholder={label}
        onChange={(event) => onChange(event.target.value)}
        {...VERBATIM}
        {...props}
      />
    </div>
  );
}
