import "./terminal.css";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus, SquareTerminal } from "lucide-react";
import { use, useEffect, useRef, useState } from "react";
import { refresh } from "../api/cache.ts";
import { api, data, inProject } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { remembered } from "../lib/remembered.ts";
import { useStore } from "../lib/store.ts";
import { hasProcesses, isReady, useProject } from "../project/context.ts";
import { NotReady, PausedPill } from "../project/NotReady.tsx";
import { Button, IconButton } from "../ui/Button.tsx";
import { Empty } from "../ui/Notice.tsx";
import { Tab } from "../ui/Tab.tsx";
import { Screen } from "./Screen.tsx";

const TERMINALS = "/api/v1/projects/{project}/terminals";

/** A screen measures its characters once, when it opens. */
const font = document.fonts.load('12px "JetBrains Mono"').catch(() => []);

export default function TerminalPanel({ isShown }: { isShown: boolean }) {
  use(font);
  const { id, sandbox, isAttended } = useProject();
  const ready = isReady(sandbox);
  const list = useQuery({
    queryKey: ["terminals", id],
    queryFn: () => data(api.GET(TERMINALS, inProject(id))),
    enabled: ready,
    gcTime: 0,
  });
  const terminals = (hasProcesses(sandbox) && list.data?.items) || [];
  const choice = remembered(`project.${id}.terminal`, "", sessionStorage);
  const chosen = useStore(choice);
  const current = terminals.find((terminal) => terminal.id === chosen) ?? terminals.at(-1);

  const [openedHere] = useState(new Set<string>());
  const { mutate: open, isPending: isOpening } = useMutation({
    async mutationFn() {
      const terminal = await data(api.POST(TERMINALS, { ...inProject(id), body: {} }));
      openedHere.add(terminal.id);
      choice.set(terminal.id);
      await refresh("terminals", id);
    },
  });
  const closing = useMutation({
    mutationFn: (terminal: string) =>
      api.DELETE(`${TERMINALS}/{id}`, { params: { path: { project: id, id: terminal } } }),
    onSettled: () => refresh("terminals", id),
  });

  // Whoever comes to the panel wants a terminal. One who closes the last does not.
  const isServed = useRef(false);
  const isKnown = ready && list.isSuccess && !list.isFetching;
  useEffect(() => {
    if (!isShown) isServed.current = false;
    if (!isShown || !isAttended || !isKnown || isServed.current) return;
    isServed.current = true;
    if (!current) open();
  }, [isShown, isAttended, isKnown, current, open]);

  return (
    <>
      <div className="toolbar" hidden={!current}>
        <div className="strip">
          {terminals.map((terminal, index) => (
            <Tab
              key={terminal.id}
              name={terminal.command?.slice(0, 24) ?? `${t("panel.terminal")} ${index + 1}`}
              isCurrent={terminal === current}
              onSelect={() => choice.set(terminal.id)}
              onClose={() => closing.mutate(terminal.id)}
            />
          ))}
        </div>
        <IconButton icon={Plus} label={t("terminal.new")} busy={isOpening} onClick={() => open()} />
      </div>
      {terminals.map((terminal) => (
        <Screen
          key={terminal.id}
          terminal={terminal.id}
          isNew={openedHere.has(terminal.id)}
          isShown={isShown && terminal === current}
        />
      ))}
      {current && <PausedPill />}
      {!current && !ready && <NotReady />}
      {!current && ready && !list.isPending && !isOpening && (
        <Empty icon={SquareTerminal} title={t("terminal.none")} text={t("terminal.none.text")}>
          <Button onClick={() => open()}>{t("terminal.open")}</Button>
        </Empty>
      )}
    </>
  );
}
