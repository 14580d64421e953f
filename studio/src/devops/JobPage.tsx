// A project of the DevOps agent: its job, and then the apps that the job has left.

import "../project/project.css";
import { useEffect, useState } from "react";
import { ForEditors } from "../account/me.tsx";
import { refresh } from "../api/cache.ts";
import { api, data, inProject } from "../api/client.ts";
import { events, keepFollowing, streamed } from "../api/streams.ts";
import type { Project } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { ProjectContext } from "../project/context.ts";
import PublishPanel from "../publish/PublishPanel.tsx";
import { Removal } from "../settings/Removal.tsx";
import { Header } from "../shell/Header.tsx";
import { useTitle } from "../shell/title.ts";
import { Sections } from "../ui/Section.tsx";
import { Tab } from "../ui/Tab.tsx";
import { hasEnded, type Job, JobBadge } from "./JobBadge.tsx";
import { JobView } from "./JobView.tsx";

const VIEWS = ["job", "apps"] as const;

function useJob(project: string, first: Job): Job {
  const [job, setJob] = useState(first);
  const isOver = hasEnded(job);
  useEffect(() => {
    if (isOver) return;
    return keepFollowing(async (signal) => {
      const options = { ...inProject(project), ...streamed(signal) };
      try {
        const body = await data(api.GET("/api/v1/projects/{project}/job/events", options));
        for await (const change of events<Job>(body)) setJob(change);
      } finally {
        // The project may have been removed.
        refresh("project");
      }
    });
  }, [project, isOver]);
  return job;
}

export default function JobPage({ record, first }: { record: Project; first: Job }) {
  useTitle(record.name);
  const job = useJob(record.id, first);
  const [view, show] = useState<(typeof VIEWS)[number]>("job");
  return (
    <ProjectContext value={{ ...record, isAttended: false, attend() {} }}>
      <Header>
        <div className="row identity">
          <h1>
            <span className="clip job-name">{record.name}</span>
          </h1>
          <output className="row" aria-label={t("state")}>
            <JobBadge job={job} />
          </output>
        </div>
      </Header>
      <main className="column">
        <div className="sheet column panel">
          {hasEnded(job) && job.services.some((service) => service.live) && (
            <div className="toolbar">
              {VIEWS.map((it) => (
                <Tab
                  key={it}
                  name={t(`job.view.${it}`)}
                  isCurrent={it === view}
                  onSelect={() => show(it)}
                />
              ))}
            </div>
          )}
          {view === "apps" ? (
            <PublishPanel isShown />
          ) : (
            <Sections>
              <JobView job={job} />
              <ForEditors>
                <Removal />
              </ForEditors>
            </Sections>
          )}
        </div>
      </main>
    </ProjectContext>
  );
}
