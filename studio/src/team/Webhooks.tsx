import { ListChecks } from "lucide-react";
import { useState } from "react";
import { useMay } from "../account/me.tsx";
import { refresh } from "../api/cache.ts";
import { api, data } from "../api/client.ts";
import { usePages } from "../api/pages.tsx";
import type { Schemas } from "../api/types.ts";
import { moment } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { translate } from "../i18n/server.ts";
import { IconButton } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Check, Input, type Values } from "../ui/Form.tsx";
import { AddButton, Line, Lines, RemoveButton } from "../ui/Lines.tsx";
import { Badge } from "../ui/Notice.tsx";
import { AskForSecret } from "../ui/Secret.tsx";
import { Section } from "../ui/Section.tsx";

const WEBHOOK = "/api/v1/webhooks/{id}";
const EVENTS: Schemas["EventKind"][] = ["state", "usage"];

export function Webhooks() {
  const webhooks = usePages(["webhooks"], () => api.GET("/api/v1/webhooks"));
  return (
    <Section title={t("webhooks")} text={t("webhooks.text")}>
      <Lines {...webhooks} none={t("webhooks.none")}>
        {(webhook) => <Webhook key={webhook.id} {...webhook} />}
      </Lines>
      <AddButton label={t("webhook.new")} dialog={NewWebhook} />
    </Section>
  );
}

function Webhook({ id, url, events, all_teams }: Schemas["Webhook"]) {
  const [isOpen, setOpen] = useState(false);
  const kinds = events.map((kind) => t(`webhook.${kind}`));
  return (
    <Line title={url} details={[...kinds, all_teams && t("webhook.allTeams")]}>
      <IconButton icon={ListChecks} label={t("deliveries")} onClick={() => setOpen(true)} />
      <RemoveButton
        label={t("removeNamed", { name: url })}
        text={t("webhook.remove.text")}
        action={() =>
          api.DELETE(WEBHOOK, { params: { path: { id } } }).then(() => refresh("webhooks"))
        }
      />
      {isOpen && (
        <Dialog title={t("deliveries")} text={url} onClose={() => setOpen(false)}>
          <Deliveries id={id} />
        </Dialog>
      )}
    </Line>
  );
}

function Deliveries({ id }: { id: string }) {
  const read = () => api.GET(`${WEBHOOK}/deliveries`, { params: { path: { id } } });
  return (
    <Lines {...usePages(["deliveries", id], read, 2000)} none={t("deliveries.none")}>
      {({ event_id, created_at, attempts, next_attempt_at, error }) => {
        const [tone, word] = next_attempt_at
          ? (["warn", "delivery.waiting"] as const)
          : error
            ? (["bad", "delivery.abandoned"] as const)
            : (["good", "delivery.done"] as const);
        return (
          <Line
            key={event_id}
            title={<code>{event_id}</code>}
            details={[
              moment(created_at),
              t("delivery.attempts", { count: attempts }),
              error && (translate(error) ?? error),
            ]}
          >
            <Badge tone={tone}>{t(word)}</Badge>
          </Line>
        );
      }}
    </Lines>
  );
}

function NewWebhook({ onClose }: { onClose(): void }) {
  const add = async (values: Values) => {
    const events = EVENTS.filter((kind) => values(kind));
    const body = { url: values("url").trim(), events, all_teams: !!values("all") };
    const { secret } = await data(api.POST("/api/v1/webhooks", { body }));
    refresh("webhooks");
    return secret;
  };
  return (
    <AskForSecret
      title={t("webhook.new")}
      text={t("webhook.new.text")}
      verb={t("create")}
      result={[t("webhook.secret"), t("shownOnce")]}
      action={add}
      onClose={onClose}
    >
      <Input mono name="url" label={t("webhook.url")} placeholder="https://example.com/sablon" />
      <fieldset className="field">
        <legend>{t("webhook.events")}</legend>
        {EVENTS.map((kind) => (
          <Check key={kind} name={kind} label={t(`webhook.${kind}`)} defaultChecked />
        ))}
        {useMay("operator") && <Check name="all" label={t("webhook.allTeams")} />}
      </fieldset>
    </AskForSecret>
  );
}
