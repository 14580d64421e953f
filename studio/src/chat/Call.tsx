// One use of a tool, folded to a line.

import {
  AppWindow,
  CircleAlert,
  FilePen,
  FilePlus,
  FileText,
  Folder,
  Globe,
  KeyRound,
  Package,
  ScrollText,
  Search,
  Server,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import { useState } from "react";
import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { Spinner } from "../ui/Button.tsx";

/** Each with the argument that says most. */
const TOOLS = {
  read_file: [FileText, "path"],
  write_file: [FilePlus, "path"],
  edit_file: [FilePen, "path"],
  list_files: [Folder, "path"],
  search_files: [Search, "query"],
  run_command: [SquareTerminal, "command"],
  set_setup_command: [Package, "command"],
  manage_service: [Server, "name"],
  read_log: [ScrollText, "name"],
  check_preview: [AppWindow, "path"],
  ask_for_secret: [KeyRound, "name"],
  ask_for_variables: [KeyRound, ""],
  deploy: [Globe, ""],
  read_logs: [ScrollText, "service"],
} as const;

const isKnown = (name: string): name is keyof typeof TOOLS => Object.hasOwn(TOOLS, name);

export function Call({ call, isRunning }: { call: Schemas["ToolCall"]; isRunning: boolean }) {
  const [isOpen, setOpen] = useState(false);
  const { name, outcome } = call;
  const argument = (key: string) => String(Object(call.arguments)[key] ?? "");
  const [Icon, subject] = isKnown(name) ? TOOLS[name] : [Wrench, ""];
  const shown = (text: string, className?: string) =>
    text && (
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
      <pre className={className} tabIndex={0}>
        {text}
      </pre>
    );
  return (
    <details className="call" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="row" data-tone={outcome?.is_error ? "bad" : "none"}>
        {isRunning ? <Spinner /> : outcome?.is_error ? <CircleAlert /> : <Icon />}
        {isKnown(name) ? t(`tool.${name}`) : name}
        <code className="clip">{argument(subject)}</code>
      </summary>
      {isOpen && (
        <div className="mono">
          {shown(argument("command"))}
          {shown(argument("old_text"), "removed")}
          {shown(argument("new_text") || argument("content"), "added")}
          {shown(outcome?.text ?? t(isRunning ? "chat.working" : "chat.unfinished"))}
        </div>
      )}
    </details>
  );
}
