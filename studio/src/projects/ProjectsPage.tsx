import "./projects.css";
import { useVirtualizer } from "@tanstack/react-virtual";
import { Boxes, Plus, SearchX, Unplug } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { Link } from "wouter";
import { useMay } from "../account/me.tsx";
import type { Project } from "../api/types.ts";
import { useModel } from "../chat/model.ts";
import { JobBadge } from "../devops/JobBadge.tsx";
import { NewDeployment } from "../devops/NewDeployment.tsx";
import { day, number } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { explain } from "../i18n/server.ts";
import { StateBadge } from "../project/StateBadge.tsx";
import { Header } from "../shell/Header.tsx";
import { useTitle } from "../shell/title.ts";
import { Button } from "../ui/Button.tsx";
import { SearchBox } from "../ui/Form.tsx";
import { Empty, Notice } from "../ui/Notice.tsx";
import { Import } from "./Import.tsx";
import { type Listed, useKeptFresh, useProjects } from "./listing.ts";
import { NewProject } from "./NewProject.tsx";
import { PromptBox } from "./PromptBox.tsx";
import { StarterTile, starterTitle } from "./starters.tsx";

/** So that "ete" finds "Été". */
const fold = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

export function ProjectsPage() {
  useTitle(t("projects"));
  const { data: all, error } = useProjects();
  const [search, setSearch] = useState("");
  const [isCreating, setCreating] = useState(false);
  const [isImporting, setImporting] = useState(false);
  const [isDeploying, setDeploying] = useState(false);
  const hasModel = !!useModel()?.model;
  const mayEdit = useMay("editor");
  const found = useMemo(() => {
    const wanted = fold(search.trim());
    return all?.filter(({ project }) => fold(project.name).includes(wanted));
  }, [all, search]);
  const create = mayEdit && (
    <>
      <Button look="quiet" onClick={() => setDeploying(true)}>
        {t("devops")}
      </Button>
      <Button onClick={() => setImporting(true)}>{t("import")}</Button>
      <Button look="primary" icon={Plus} onClick={() => setCreating(true)}>
        {t("newProject")}
      </Button>
    </>
  );
  return (
    <>
      <Header />
      <main className="column">
        <div className="sheet column projects">
          <header className="row">
            <h1 className="page-title">{t("projects")}</h1>
            <span className="muted grow">{found?.length ? number(found.length) : ""}</span>
            {!!all?.length && (
              <>
                <SearchBox label={t("projects.search")} value={search} onChange={setSearch} />
                {create}
              </>
            )}
          </header>
          {hasModel && mayEdit && <PromptBox />}
          {found && <List key={search} projects={found} />}
          {!all && error && <Empty icon={Unplug} title={explain(error)} />}
          {all?.length === 0 && (
            <Empty icon={Boxes} title={t("projects.none")} text={t("projects.none.text")}>
              {create}
            </Empty>
          )}
          {!!all?.length && !found?.length && <Empty icon={SearchX} title={t("noResults")} />}
        </div>
      </main>
      {isImporting && <Import onClose={() => setImporting(false)} />}
      {isDeploying && <NewDeployment onClose={() => setDeploying(false)} />}
      {isCreating && <NewProject onClose={() => setCreating(false)} />}
    </>
  );
}

function List({ projects }: { projects: Listed[] }) {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: projects.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 58,
    overscan: 6,
  });
  const rows = list
    .getVirtualItems()
    .map((row) => ({ ...row, ...(projects[row.index] as Listed) }));
  const isCutOff = useKeptFresh(rows);
  return (
    <div className="scroll" ref={scroller} hidden={projects.length === 0}>
      {isCutOff && <Notice tone="warn">{t("cutOff")}</Notice>}
      <ul style={{ height: list.getTotalSize() }}>
        {rows.map(({ project, start, size }) => (
          <li key={project.id} style={{ top: start, height: size }}>
            <Row project={project} />
          </li>
        ))}
      </ul>
    </div>
  );
}

function Row({ project }: { project: Project }) {
  return (
    <Link className="row" href={`/projects/${project.id}`}>
      <StarterTile starter={project.starter} />
      <span className="grow">
        <strong className="clip">{project.name}</strong>
        <small className="muted clip">{origin(project)}</small>
      </span>
      {project.job ? <JobBadge job={project.job} /> : <StateBadge state={project.sandbox.state} />}
      <time className="muted wide-only" dateTime={project.created_at}>
        {day(project.created_at)}
      </time>
    </Link>
  );
}

function origin({ job, kind, starter }: Project): string {
  if (job) return t("devops.kind");
  return kind === "e2b" ? t("kind.e2b") : starterTitle(starter);
}
