import "./preview.css";
import { useQuery } from "@tanstack/react-query";
import {
  ChevronDown,
  ExternalLink,
  Monitor,
  RotateCw,
  Share2,
  Smartphone,
  Tablet,
} from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { ForEditors } from "../account/me.tsx";
import { api, data, inProject } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { Button, IconButton, IconLink } from "../ui/Button.tsx";
import { Form, VERBATIM } from "../ui/Form.tsx";
import { Choices, Menu } from "../ui/Menu.tsx";
import { type Ports, usePorts } from "./ports.ts";
import { reloads } from "./reloading.ts";
import { Sharing } from "./Sharing.tsx";
import { Stage } from "./Stage.tsx";
import { useWhereabouts } from "./whereabouts.ts";

const DEVICES = [
  { name: "desktop", icon: Monitor, width: "100%" },
  { name: "tablet", icon: Tablet, width: "768px" },
  { name: "phone", icon: Smartphone, width: "390px" },
] as const;

export default function PreviewPanel() {
  const { id } = useProject();
  const ports = usePorts();
  const { port } = ports;
  const [width, setWidth] = useState<string>("100%");
  const [visit, setVisit] = useState({ port, path: "/", count: 0 });
  const [isSharing, setSharing] = useState(false);
  const [admittedAt, setAdmittedAt] = useState<string>();
  const { data: access } = useQuery({
    queryKey: ["preview", id, port],
    queryFn: () =>
      data(api.POST("/api/v1/projects/{project}/previews", { ...inProject(id), body: { port } })),
    enabled: !!port,
    staleTime: 24 * 3_600_000,
  });

  const path = visit.port === port ? visit.path : "/";
  const visitKey = `${port} ${visit.count}`;
  const shown = pathIn(useWhereabouts(access?.url, visitKey) ?? path);
  const goTo = (path: string) => setVisit({ port, path, count: visit.count + 1 });
  const reload = useEffectEvent(() => goTo(shown));
  useEffect(() => reloads.subscribe(() => reload()), []);
  // The link signs the browser in to the preview, and leads to its root.
  const url = access && (path === "/" ? access.link : access.url + path);
  return (
    <>
      <div className="toolbar">
        <IconButton icon={RotateCw} label={t("preview.reload")} onClick={() => goTo(shown)} />
        <Form className="address" onSubmit={(values) => goTo(pathIn(values("path")))}>
          <PortPicker {...ports} />
          <input
            key={`${visitKey} ${shown}`}
            name="path"
            aria-label={t("preview.address")}
            defaultValue={shown}
            disabled={!access || admittedAt !== access.url}
            enterKeyHint="go"
            {...VERBATIM}
          />
        </Form>
        <div className="row devices">
          {DEVICES.map((device) => (
            <IconButton
              key={device.name}
              icon={device.icon}
              label={t(`preview.${device.name}`)}
              aria-pressed={device.width === width}
              onClick={() => setWidth(device.width)}
            />
          ))}
        </div>
        {url && (
          <IconLink icon={ExternalLink} label={t("preview.newTab")} href={url} target="_blank" />
        )}
        <ForEditors>
          {port && <IconButton icon={Share2} label={t("share")} onClick={() => setSharing(true)} />}
        </ForEditors>
      </div>
      {port && isSharing && <Sharing port={port} onClose={() => setSharing(false)} />}
      <Stage
        key={visitKey}
        ports={ports}
        url={url}
        width={width}
        onLoad={() => setAdmittedAt(access?.url)}
      />
    </>
  );
}

/** Whatever was typed or pasted, as a path of the preview's own origin. */
function pathIn(typed: string): string {
  return `/${typed.trim().replace(/^(https?:\/\/[^/]*)?\/*/, "")}`;
}

function PortPicker({ names, port, pick }: Ports) {
  if (!port) return null;
  const trigger = (
    <Button look="quiet" aria-label={`${t("port")} ${port}`}>
      {port}
      <ChevronDown />
    </Button>
  );
  return (
    <Menu align="start" trigger={trigger}>
      <Choices
        label={t("port")}
        value={String(port)}
        choices={[...names].map(([port, name]) => [
          String(port),
          name ? `${port} · ${name}` : `${port}`,
        ])}
        onChange={(port) => pick(Number(port))}
      />
    </Menu>
  );
}
