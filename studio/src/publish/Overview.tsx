// Where the app stands, what would stop it, and the button that publishes it.

import { useMutation } from "@tanstack/react-query";
import { ExternalLink, Globe, ScrollText } from "lucide-react";
import { useState } from "react";
import { useMay } from "../account/me.tsx";
import { inForm } from "../api/cache.ts";
import { api, inProject } from "../api/client.ts";
import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { say } from "../i18n/server.ts";
import { useProject } from "../project/context.ts";
import { Button, IconButton, IconLink } from "../ui/Button.tsx";
import { Copy } from "../ui/Copy.tsx";
import { Refusal } from "../ui/Form.tsx";
import { Badge, Notice } from "../ui/Notice.tsx";
import { Section } from "../ui/Section.tsx";
import { APP, type App, inApp, isUnderway, type Subject, thenRefresh } from "./app.ts";
import { Findings } from "./Findings.tsx";
import { Log, LogDialog } from "./Log.tsx";

interface Props {
  subject: Subject;
  review?: Schemas["Review"];
  error: unknown;
  isShown: boolean;
}

export function Overview({ subject, review, error, isShown }: Props) {
  const { project, name, app, releases } = subject;
  const [latest] = releases;
  const hasNoCode = !!useProject().job;
  const mayEdit = useMay("editor");
  const isBusy = latest !== undefined && isUnderway(latest);
  const options = {
    params: { ...inProject(project).params, query: { wait: false } },
    body: { app: name },
  };
  const publishing = useMutation({
    mutationFn: () => thenRefresh(subject, api.POST("/api/v1/projects/{project}/publish", options)),
    meta: inForm,
  });
  const cancelling = useMutation({ mutationFn: () => api.POST(`${APP}/cancel`, inApp(subject)) });
  const isStopped = review !== undefined && review.obstacles.length > 0;
  const kind = review?.plan.kind;
  return (
    <Section title={t("publish")} text={t("publish.text")}>
      {app?.release && <Address subject={subject} app={app} />}
      <Refusal error={error ?? (isStopped ? undefined : publishing.error)} />
      {review && !isBusy && (
        <Findings subject={subject} review={review} wasRefused={publishing.isError} />
      )}
      {latest?.failure && (
        <Notice tone="bad" title={t("release.failed.title", { number: latest.number })}>
          {say(latest.failure.reason, latest.failure.message)}
        </Notice>
      )}
      {latest && (isBusy || latest.failure) && (
        <Log subject={subject} build={latest.number} isShown={isShown} />
      )}
      {!mayEdit && !app?.release && <p className="muted">{t("publish.none")}</p>}
      <div className="row spread" hidden={hasNoCode || !mayEdit}>
        <p className="muted" role="status">
          {isBusy
            ? t(`release.${latest.state}`)
            : kind && t("publish.found", { kind: t(`kind.${kind}`) })}
        </p>
        <div className="row">
          {isBusy && (
            <Button busy={cancelling.isPending} onClick={() => cancelling.mutate()}>
              {t("cancel")}
            </Button>
          )}
          <Button
            look="primary"
            icon={Globe}
            busy={isBusy || publishing.isPending}
            onClick={() => publishing.mutate()}
          >
            {t("publish")}
          </Button>
        </div>
      </div>
    </Section>
  );
}

function Address({ subject, app }: { subject: Subject; app: App }) {
  const [isReading, setReading] = useState(false);
  const sleeps = app.state === "paused" || app.state === "pausing" || app.state === "off";
  const isPrivate = subject.releases.some((it) => it.state === "live" && it.plan.private);
  return (
    <div className="field">
      <div className="row">
        {app.failure ? (
          <Badge tone="bad">{t("state.failed")}</Badge>
        ) : (
          <Badge tone={sleeps ? "rest" : "good"}>{t(sleeps ? "app.asleep" : "release.live")}</Badge>
        )}
        <Copy label={t("app.address")} text={isPrivate ? `http://${app.name}` : app.url} />
        {!isPrivate && (
          <IconLink
            icon={ExternalLink}
            label={t("app.open")}
            href={app.url}
            target="_blank"
            rel="noreferrer"
          />
        )}
        <IconButton icon={ScrollText} label={t("app.log")} onClick={() => setReading(true)} />
      </div>
      {app.failure && <p>{say(app.failure.reason, app.failure.message)}</p>}
      {(isPrivate || app.local_only) && <p>{t(isPrivate ? "app.private" : "app.localOnly")}</p>}
      {isReading && <LogDialog subject={subject} onClose={() => setReading(false)} />}
    </div>
  );
}
