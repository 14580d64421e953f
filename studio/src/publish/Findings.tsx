// What is found before building: what stops it, and the variables that the app lacks.

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { translate } from "../i18n/server.ts";
import { Button } from "../ui/Button.tsx";
import { Ask } from "../ui/Dialog.tsx";
import { Notice } from "../ui/Notice.tsx";
import { changeApp, type Subject } from "./app.ts";

interface Props {
  subject: Subject;
  review: Schemas["Review"];
  /** The code may have changed since the review, so an obstacle does not disable the button. */
  wasRefused: boolean;
}

export function Findings({ subject, review, wasRefused }: Props) {
  const [toAllow, setToAllow] = useState<Schemas["Obstacle"]>();
  const missing = review.missing_variables;
  const copying = useMutation({
    mutationFn: () => changeApp(subject, { copy_variables: missing }),
  });
  const allow = (allowed: string) => {
    const edits = subject.app?.plan;
    return changeApp(subject, { plan: { ...edits, allow: [...(edits?.allow ?? []), allowed] } });
  };
  return (
    <>
      {review.obstacles.map((obstacle) => (
        <Notice
          key={obstacle.message}
          tone={wasRefused ? "bad" : "warn"}
          title={t(`obstacle.${obstacle.kind}`)}
          actions={
            obstacle.kind !== "unrecognised" && (
              <Button onClick={() => setToAllow(obstacle)}>{t("obstacle.allow")}</Button>
            )
          }
        >
          {translate(obstacle.message) ?? obstacle.subject}
        </Notice>
      ))}
      {missing.length > 0 && (
        <Notice
          tone="rest"
          actions={
            <Button busy={copying.isPending} onClick={() => copying.mutate()}>
              {t("missing.copy", { count: missing.length })}
            </Button>
          }
        >
          {t("missing", { count: missing.length, names: missing.join(", ") })}
        </Notice>
      )}
      {toAllow && (
        <Ask
          danger
          title={t("obstacle.allow.title", { name: toAllow.subject })}
          text={t(toAllow.kind === "secret" ? "obstacle.allow.secret" : "obstacle.allow.database")}
          verb={t("obstacle.allow")}
          action={() => allow(toAllow.subject)}
          onClose={() => setToAllow(undefined)}
        />
      )}
    </>
  );
}
