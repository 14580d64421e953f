import "./publish.css";
import { useState } from "react";
import { ForEditors, useMay } from "../account/me.tsx";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { VariableList } from "../settings/Variables.tsx";
import { Refusal, Select } from "../ui/Form.tsx";
import { Section, Sections } from "../ui/Section.tsx";
import { changeApp, type Subject, useApps, useReview } from "./app.ts";
import { Domains } from "./Domains.tsx";
import { History } from "./History.tsx";
import { Overview } from "./Overview.tsx";
import { PlanForm } from "./PlanForm.tsx";
import { Data, Running, TakingDown } from "./Upkeep.tsx";

export default function PublishPanel({ isShown }: { isShown: boolean }) {
  const [chosen, choose] = useState<string>();
  const { data, error } = useApps(chosen, isShown);
  return (
    <Sections>
      <Refusal error={error} />
      {data && data.names.length > 1 && (
        <Select
          label={t("app")}
          value={chosen ?? data.subject.name}
          onChange={(event) => choose(event.target.value)}
        >
          {data.names.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      )}
      {data && <OneApp key={data.subject.name} subject={data.subject} isShown={isShown} />}
    </Sections>
  );
}

function OneApp({ subject, isShown }: { subject: Subject; isShown: boolean }) {
  const [mayEdit, { job }] = [useMay("editor"), useProject()];
  const { data: review, error } = useReview(subject, isShown && mayEdit && !job);
  const { app, releases } = subject;
  return (
    <>
      <Overview
        subject={subject}
        review={mayEdit ? review : undefined}
        error={error}
        isShown={isShown}
      />
      {releases.length > 0 && <History subject={subject} />}
      {app?.release && <Domains subject={subject} isShown={isShown} />}
      <ForEditors>
        {review && <PlanForm subject={subject} found={review.plan} />}
        <Section title={t("app.env")} text={t("app.env.text")}>
          <VariableList
            env={app?.env ?? []}
            note={app?.release ? t("app.env.note") : undefined}
            save={(changes) => changeApp(subject, changes)}
          />
        </Section>
        {app && <Running subject={subject} app={app} />}
        {app?.has_data && <Data subject={subject} />}
        {app && <TakingDown subject={subject} />}
      </ForEditors>
    </>
  );
}
