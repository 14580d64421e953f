import "./logs.css";
import { useMutation } from "@tanstack/react-query";
import { CircleStop, Download, Play, RotateCw, ScrollText } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { ForEditors } from "../account/me.tsx";
import { refresh } from "../api/cache.ts";
import { api } from "../api/client.ts";
import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { isJob, useServices } from "../project/records.ts";
import { Button, IconLink } from "../ui/Button.tsx";
import { SearchBox } from "../ui/Form.tsx";
import { Badge, Empty, type Tone } from "../ui/Notice.tsx";
import { Tab } from "../ui/Tab.tsx";
import { LogView } from "./LogView.tsx";

const TONES: Record<Schemas["ServiceState"], Tone> = {
  running: "good",
  restarting: "warn",
  exited: "none",
  failed: "bad",
  paused: "rest",
  stopped: "none",
};

export default function LogsPanel({ isShown }: { isShown: boolean }) {
  const { id, sandbox } = useProject();
  const services = useServices();
  const [chosen, choose] = useState<string>();
  const [filter, setFilter] = useState("");
  const current =
    services?.find(({ name }) => name === chosen) ??
    services?.find((it) => isJob(it) && ["running", "failed"].includes(it.state)) ??
    services?.find((it) => !isJob(it)) ??
    services?.[0];
  if (!services) return null;
  if (!current) {
    return (
      <Empty icon={ScrollText} title={t("services.none")} text={t("services.text")}>
        <ForEditors>
          <Link className="button" href={`/projects/${id}/settings`}>
            {t("services.add")}
          </Link>
        </ForEditors>
      </Empty>
    );
  }
  const { name, state, command, restarts } = current;
  return (
    <>
      <div className="toolbar">
        <div className="strip">
          {services.map((service) => (
            <Tab
              key={service.name}
              name={service.name}
              isCurrent={service === current}
              onSelect={() => choose(service.name)}
            >
              <span className="dot" data-tone={TONES[service.state]} />
            </Tab>
          ))}
        </div>
        <SearchBox
          className="filter"
          label={t("logs.filter")}
          value={filter}
          onChange={setFilter}
        />
        <IconLink
          icon={Download}
          label={t("logs.download")}
          href={`/api/v1/projects/${id}/services/${name}/logs`}
          download={`${name}.log`}
        />
      </div>
      <div className="toolbar service">
        <Badge tone={TONES[state]}>{t(`service.${state}`)}</Badge>
        <code className="muted clip grow">{command}</code>
        {restarts > 0 && (
          <span className="muted wide-only">{t("service.restarts", { count: restarts })}</span>
        )}
        <ForEditors>{!isJob(current) && <Controls {...current} />}</ForEditors>
      </div>
      {/* Deleting the files takes the logs too. */}
      <LogView
        key={`${name} ${sandbox.state === "off"}`}
        label={name}
        path={`services/${name}`}
        filter={filter}
        isShown={isShown}
      />
    </>
  );
}

const ICONS = { start: Play, restart: RotateCw, stop: CircleStop };

function Controls({ name, state }: Schemas["Service"]) {
  const { id, attend } = useProject();
  const { mutate, isPending, variables } = useMutation({
    mutationFn(verb: keyof typeof ICONS) {
      if (verb !== "stop") attend();
      const params = { path: { project: id, name } };
      return api.POST(`/api/v1/projects/{project}/services/{name}/${verb}`, { params });
    },
    onSettled: () => refresh("records", id),
  });
  const isUp = ["running", "restarting", "paused"].includes(state);
  return (isUp ? (["restart", "stop"] as const) : (["start"] as const)).map((verb) => (
    <Button
      key={verb}
      look="quiet"
      icon={ICONS[verb]}
      aria-label={`${t(`service.${verb}`)} ${name}`}
      busy={isPending && variables === verb}
      onClick={() => mutate(verb)}
    >
      <span className="wide-only">{t(`service.${verb}`)}</span>
    </Button>
  ));
}
