import "../chat/chat.css";
import "./devops.css";
import { useMutation } from "@tanstack/react-query";
import { useMay } from "../account/me.tsx";
import { api, inProject } from "../api/client.ts";
import type { Schemas } from "../api/types.ts";
import { useConversation } from "../chat/conversation.ts";
import { Prose } from "../chat/Prose.tsx";
import { SecretForm } from "../chat/SecretForm.tsx";
import { Steps } from "../chat/Steps.tsx";
import { t } from "../i18n/index.ts";
import { say } from "../i18n/server.ts";
import { useProject } from "../project/context.ts";
import { Button } from "../ui/Button.tsx";
import { Badge, Notice } from "../ui/Notice.tsx";
import { Section } from "../ui/Section.tsx";
import { hasEnded, type Job } from "./JobBadge.tsx";

const JOB = "/api/v1/projects/{project}/job";

export function JobView({ job }: { job: Job }) {
  const { id } = useProject();
  const cancelling = useMutation({ mutationFn: () => api.POST(`${JOB}/cancel`, inProject(id)) });
  const answering = useMutation({
    mutationFn: (env: Record<string, string>) =>
      api.POST(`${JOB}/answers`, { ...inProject(id), body: { env } }),
  });
  const isOver = hasEnded(job);
  const mayEdit = useMay("editor");
  return (
    <>
      {job.failure && (
        <Notice tone="bad" title={t("job.failure")}>
          {say(job.failure.reason, job.failure.message)}
        </Notice>
      )}
      {job.questions.length > 0 && mayEdit && (
        <Section title={t("job.questions")}>
          <SecretForm
            secrets={job.questions}
            isBusy={answering.isPending}
            onGive={answering.mutate}
          />
        </Section>
      )}
      {job.services.length > 0 && (
        <Section title={t("job.services")}>
          {job.services.map((service) => (
            <Service key={service.name} service={service} isOver={isOver} />
          ))}
        </Section>
      )}
      {job.report && (
        <Section title={t("job.report")}>
          <Prose text={job.report} />
        </Section>
      )}
      {!isOver && <Work />}
      <Section title={t("devops.repositories")} text={t(isOver ? "job.deleted" : "job.readOnly")}>
        {job.clones.map(({ url, folder, commit }) => (
          <div key={folder} className="row">
            <code className="grow clip">{url}</code>
            <code className="muted">{commit?.slice(0, 8)}</code>
          </div>
        ))}
        {!isOver && mayEdit && (
          <div>
            <Button busy={cancelling.isPending} onClick={() => cancelling.mutate()}>
              {t("job.cancel")}
            </Button>
          </div>
        )}
      </Section>
    </>
  );
}

function Service({ service, isOver }: { service: Schemas["JobService"]; isOver: boolean }) {
  const { name, plan, live, url, failure } = service;
  const [tone, word] = live
    ? (["good", "release.live"] as const)
    : failure
      ? (["bad", "job.failed"] as const)
      : (["none", isOver ? "job.notDeployed" : "job.planned"] as const);
  return (
    <div className="field job-service">
      <div className="row">
        <strong>{name}</strong>
        <code className="grow clip muted">{plan.folder}</code>
        <Badge tone={tone}>{t(word)}</Badge>
      </div>
      {live && url && (
        <a className="clip" href={url} target="_blank" rel="noreferrer">
          {url}
        </a>
      )}
      {failure && <p>{say(failure.reason, failure.message)}</p>}
    </div>
  );
}

/** What the model does. None of it is kept. */
function Work() {
  const turn = useConversation(useProject().id).turns?.at(-1);
  return (
    turn && (
      <Section title={t("job.work")} layout="card turn">
        <Steps turn={turn} />
      </Section>
    )
  );
}
