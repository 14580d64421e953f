// Links for people with no account, and public ports for webhooks.

import { useMutation, useQuery } from "@tanstack/react-query";
import { Globe, Link } from "lucide-react";
import { inForm, refresh } from "../api/cache.ts";
import { api, data, inProject } from "../api/client.ts";
import type { Schemas } from "../api/types.ts";
import { moment } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { Button } from "../ui/Button.tsx";
import { Copy } from "../ui/Copy.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Form, Refusal, Select } from "../ui/Form.tsx";
import { Notice } from "../ui/Notice.tsx";

const SHARES = "/api/v1/projects/{project}/shares";
const LIFETIMES = ["1h", "24h", "7d", "30d"] as const;

export function Sharing({ port, onClose }: { port: number; onClose(): void }) {
  const { id } = useProject();
  const list = useQuery({
    queryKey: ["shares", id],
    queryFn: () => data(api.GET(SHARES, inProject(id))),
    refetchInterval: 10_000,
  });
  const shares = list.data?.items ?? [];
  const sharing = useMutation({
    mutationFn: (body: Schemas["NewShare"]) => api.POST(SHARES, { ...inProject(id), body }),
    onSuccess: () => refresh("shares", id),
    meta: inForm,
  });
  const isBusyWith = (isPublic: boolean) =>
    sharing.isPending && sharing.variables.public === isPublic;
  return (
    <Dialog title={t("share.title", { port })} text={t("share.text")} onClose={onClose}>
      <Form
        className="row share"
        onSubmit={(values) =>
          sharing.mutate({ port, public: false, expires_in: values("lifetime") })
        }
      >
        <Select name="lifetime" label={t("share.lifetime")} defaultValue="7d">
          {LIFETIMES.map((lifetime) => (
            <option key={lifetime} value={lifetime}>
              {t(`share.${lifetime}`)}
            </option>
          ))}
        </Select>
        <Button type="submit" look="primary" icon={Link} busy={isBusyWith(false)}>
          {t("share.create")}
        </Button>
      </Form>
      {!shares.some((share) => share.public && share.port === port) && (
        <div className="row spread">
          <p className="muted">{t("share.public.text")}</p>
          <Button
            icon={Globe}
            busy={isBusyWith(true)}
            onClick={() => sharing.mutate({ port, public: true })}
          >
            {t("share.makePublic")}
          </Button>
        </div>
      )}
      <Refusal error={sharing.error ?? list.error} />
      {shares.some((share) => share.local_only) && (
        <Notice tone="warn">{t("share.localOnly")}</Notice>
      )}
      <ul className="stack" hidden={shares.length === 0}>
        {shares.map((share) => (
          <Share key={share.id} {...share} />
        ))}
      </ul>
    </Dialog>
  );
}

function Share({ id, port, link, expires_at, public: isPublic }: Schemas["Share"]) {
  const project = useProject().id;
  const revoking = useMutation({
    mutationFn: () => api.DELETE(`${SHARES}/{id}`, { params: { path: { project, id } } }),
    onSettled: () => refresh("shares", project),
  });
  const title = t(isPublic ? "share.publicPort" : "share.link", { port });
  return (
    <li className="shared">
      <div className="row">
        <p className="grow">
          <strong>{title}</strong>
          <span className="muted">
            {expires_at ? t("share.until", { when: moment(expires_at) }) : t("share.untilRevoked")}
          </span>
        </p>
        <Button busy={revoking.isPending} onClick={() => revoking.mutate()}>
          {t("share.revoke")}
        </Button>
      </div>
      <Copy label={title} text={link} />
    </li>
  );
}
