import { Check, Copy as CopyIcon } from "lucide-react";
import { useRef, useState } from "react";
import { t } from "../i18n/index.ts";
import { IconButton } from "./Button.tsx";

/** A text to take elsewhere, with a button that copies it. */
export function Copy({ label, text }: { label: string; text: string }) {
  const field = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    field.current?.select();
    // Over plain HTTP, outside localhost, there is no `navigator.clipboard`.
    await (navigator.clipboard?.writeText(text) ?? document.execCommand("copy"));
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <div className="row grow">
      <input ref={field} className="input mono clip" aria-label={label} readOnly value={text} />
      <IconButton
        icon={copied ? Check : CopyIcon}
        label={t(copied ? "copied" : "copy")}
        onClick={copy}
      />
    </div>
  );
}
