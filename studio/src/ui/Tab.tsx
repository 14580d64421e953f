import "./tabs.css";
import { X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { t } from "../i18n/index.ts";
import { Button, IconButton } from "./Button.tsx";

interface Props {
  name: string;
  title?: string;
  isCurrent: boolean;
  onSelect(): void;
  onClose?(): void;
  /** Comes before the name. */
  children?: ReactNode;
}

export function Tab({ name, title, isCurrent, onSelect, onClose, children }: Props) {
  const tab = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (isCurrent) tab.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [isCurrent]);
  return (
    <div className="tab" ref={tab}>
      <Button look="quiet" title={title} aria-current={isCurrent} onClick={onSelect}>
        {children}
        {name}
      </Button>
      {onClose && <IconButton icon={X} label={t("closeTab", { name })} onClick={onClose} />}
    </div>
  );
}
