// The branch and its changes; committing, pulling and pushing.

import "./git.css";
import { useMutation } from "@tanstack/react-query";
import { ArrowDown, ArrowUp, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { cache, inForm, refresh } from "../api/cache.ts";
import { api, data, inProject } from "../api/client.ts";
import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { Button, IconButton, Spinner } from "../ui/Button.tsx";
import { Form, Input, Refusal, Select } from "../ui/Form.tsx";
import { Notice } from "../ui/Notice.tsx";
import { GIT, type Status, safety, statusKey, useStatus } from "./records.ts";

type Action = Schemas["GitAction"];

/** `children` go beside the last buttons. */
export function Work({ children }: { children: ReactNode }) {
  const { id, attend } = useProject();
  const { data: status, error } = useStatus(true);
  const acting = useMutation({
    mutationFn: (body: Action) => data(api.POST(GIT, { ...inProject(id), body })),
    onMutate: attend,
    onSuccess: (now) => cache.setQueryData(statusKey(id), now),
    // A refusal may have fetched all the same.
    onError: () => refresh("git", id),
    meta: inForm,
  });
  const act = (action: Action) => acting.isPending || acting.mutate(action);
  const isDoing = (name: Action["action"]) => acting.isPending && acting.variables.action === name;
  const counted = (word: "git.pull" | "git.push", count = 0) =>
    count > 0 ? `${t(word)} (${count})` : t(word);
  return (
    <div className="stack git">
      {!status && !error && <Spinner />}
      {status && <Notice tone={status.is_safe ? "good" : "warn"}>{safety(status)}</Notice>}
      {status && <Branches key={status.branch} status={status} act={act} />}
      {!!status?.changes.length && (
        <Form onSubmit={(values) => act({ action: "commit", message: values("message") })}>
          <ul className="paths">
            {status.changes.map(({ path, status }) => (
              <li key={`${path} ${status}`} className="row">
                <code className="clip grow">{path}</code>
                <span className="muted">{t(`diff.${status}`)}</span>
              </li>
            ))}
            {status.unlisted > 0 && (
              <li className="muted">{t("more", { count: status.unlisted })}</li>
            )}
          </ul>
          <div className="row">
            <Input name="message" label={t("git.message")} />
            <Button type="submit" busy={isDoing("commit")}>
              {t("git.commit")}
            </Button>
          </div>
        </Form>
      )}
      <Refusal error={acting.error ?? error} />
      <div className="actions">
        <div className="row grow">{children}</div>
        <Button icon={ArrowDown} busy={isDoing("pull")} onClick={() => act({ action: "pull" })}>
          {counted("git.pull", status?.behind)}
        </Button>
        <Button
          look="primary"
          icon={ArrowUp}
          busy={isDoing("push")}
          onClick={() => act({ action: "push" })}
        >
          {counted("git.push", status?.unpushed)}
        </Button>
      </div>
    </div>
  );
}

function Branches({ status, act }: { status: Status; act(action: Action): void }) {
  const [isNaming, setNaming] = useState(false);
  if (isNaming) {
    const create = (branch: string) =>
      branch ? act({ action: "switch", branch, create: true }) : setNaming(false);
    return (
      <Form className="row" onSubmit={(values) => create(values("branch").trim())}>
        <Input mono autoFocus name="branch" label={t("git.branch.new")} />
        <Button type="submit">{t("create")}</Button>
      </Form>
    );
  }
  return (
    <div className="row">
      <Select
        label={t("git.branch")}
        value={status.branch ?? ""}
        onChange={(event) => act({ action: "switch", branch: event.target.value })}
      >
        {!status.branch && <option value="" />}
        {status.branches.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
      <IconButton icon={Plus} label={t("git.branch.new")} onClick={() => setNaming(true)} />
    </div>
  );
}
