import "./project.css";
import { PanelRight, SearchX, Sparkles, Unplug } from "lucide-react";
import { lazy } from "react";
import { Link, Redirect } from "wouter";
import { useMay } from "../account/me.tsx";
import { hasCode } from "../api/client.ts";
import type { Project } from "../api/types.ts";
import { isChatOpen } from "../chat/sending.ts";
import { t } from "../i18n/index.ts";
import { explain } from "../i18n/server.ts";
import { isWide } from "../lib/media.ts";
import { remembered } from "../lib/remembered.ts";
import { useStore } from "../lib/store.ts";
import { Boundary } from "../shell/Boundary.tsx";
import { Header, Plain } from "../shell/Header.tsx";
import { useTitle } from "../shell/title.ts";
import { IconButton } from "../ui/Button.tsx";
import { Badge, Empty } from "../ui/Notice.tsx";
import { useAttendance } from "./attendance.ts";
import { Banners } from "./Banners.tsx";
import { ProjectContext } from "./context.ts";
import { useLiveSandbox, useRecord } from "./live.ts";
import { PowerMenu } from "./PowerMenu.tsx";
import { describe, Progress } from "./Progress.tsx";
import { ProjectMenu } from "./ProjectMenu.tsx";
import { type PanelName, usePanelNames } from "./panels.ts";
import { StateBadge } from "./StateBadge.tsx";
import { PanelTabs, Workspace } from "./Workspace.tsx";

const JobPage = lazy(() => import("../devops/JobPage.tsx"));

const previewBeside = remembered("previewBeside", true);

export function ProjectPage({ idOrName, panel }: { idOrName: string; panel?: string }) {
  const { data: record, error } = useRecord(idOrName);
  const asked = usePanelNames().find((it) => it === panel) ?? "preview";
  const isGone = hasCode(error, "not_found");
  // An address by name would not outlive a change of name.
  if (record && record.id !== idOrName)
    return <Redirect replace to={`/projects/${record.id}/${panel ?? "preview"}`} />;
  if (record?.job && !isGone) {
    return (
      <Boundary>
        <JobPage record={record} first={record.job} />
      </Boundary>
    );
  }
  if (record && !isGone) {
    return <Opened record={record} asked={asked} />;
  }
  return (
    <Plain>
      {error && (
        <Empty icon={isGone ? SearchX : Unplug} title={isGone ? t("noProject") : explain(error)}>
          <Link href="/" className="button">
            {t("projects.all")}
          </Link>
        </Empty>
      )}
    </Plain>
  );
}

function Opened({ record, asked }: { record: Project; asked: PanelName }) {
  useTitle(record.name);
  const { sandbox, isCutOff } = useLiveSandbox(record);
  const attendance = useAttendance(record.id, sandbox);
  const { isAttended, attend } = attendance;
  const [hasRoom, isBeside] = [useStore(isWide), useStore(previewBeside)];
  const hasChat = useStore(isChatOpen);
  const mayEdit = useMay("editor");
  const panel = hasRoom && asked === "chat" ? "preview" : asked;
  return (
    <ProjectContext value={{ ...record, sandbox, isAttended, attend }}>
      <Header last={mayEdit ? <PowerMenu /> : <Badge tone="none">{t("viewOnly")}</Badge>}>
        <div className="row identity">
          <h1>
            <ProjectMenu />
          </h1>
          <output className="row" aria-label={t("state")}>
            <StateBadge state={sandbox.state} />
          </output>
          <span className="muted clip wide-only">
            {sandbox.operation ? describe(sandbox.operation) : sandbox.archived && t("archived")}
          </span>
        </div>
        <PanelTabs current={panel} attendance={attendance} />
        <div className="row tools">
          {hasRoom && (
            <IconButton
              icon={Sparkles}
              label={t("chat.show")}
              aria-pressed={hasChat}
              onClick={() => isChatOpen.set(!hasChat)}
            />
          )}
          {hasRoom && panel !== "preview" && (
            <IconButton
              icon={PanelRight}
              label={t("previewBeside")}
              aria-pressed={isBeside}
              onClick={() => previewBeside.set(!isBeside)}
            />
          )}
        </div>
      </Header>
      <main className="column project">
        {sandbox.operation && <Progress operation={sandbox.operation} />}
        <Banners isCutOff={isCutOff} />
        <Workspace
          current={panel}
          attendance={attendance}
          isSplit={hasRoom && isBeside}
          hasChat={hasRoom && hasChat}
        />
      </main>
    </ProjectContext>
  );
}
