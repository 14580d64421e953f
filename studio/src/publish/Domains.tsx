// The app's own domains, with the DNS records that each one waits for.

import { useMutation } from "@tanstack/react-query";
import { RotateCw } from "lucide-react";
import { ForEditors, useMay } from "../account/me.tsx";
import { api } from "../api/client.ts";
import { usePages } from "../api/pages.tsx";
import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { translate } from "../i18n/server.ts";
import { SaveForm } from "../settings/ChangeForm.tsx";
import { IconButton } from "../ui/Button.tsx";
import { Copy } from "../ui/Copy.tsx";
import { Input, Refusal, type Values } from "../ui/Form.tsx";
import { RemoveButton } from "../ui/Lines.tsx";
import { Badge } from "../ui/Notice.tsx";
import { Section } from "../ui/Section.tsx";
import { APP, inApp, type Subject, thenRefresh } from "./app.ts";

const DOMAIN = `${APP}/domains/{domain}`;

const inDomain = (subject: Subject, domain: string) => ({
  params: { path: { ...inApp(subject).params.path, domain } },
});

/** It adds the domain, if the app does not have it. */
const check = (subject: Subject, domain: string) =>
  thenRefresh(subject, api.PUT(DOMAIN, inDomain(subject, domain)));

export function Domains({ subject, isShown }: { subject: Subject; isShown: boolean }) {
  const key = ["publishing", subject.project, "domains", subject.name];
  const read = () => api.GET(`${APP}/domains`, inApp(subject));
  const { items, error } = usePages(key, read, isShown ? 10_000 : undefined);
  const add = async (values: Values) => {
    const typed = values("domain").trim();
    // An empty one would name another route.
    await check(subject, /^\.*$/.test(typed) ? " " : typed);
  };
  if (!useMay("editor") && !items?.length) return null;
  return (
    <Section title={t("domains")} text={t("domains.text")}>
      <Refusal error={error} />
      {items?.map((domain) => (
        <Domain key={domain.name} subject={subject} {...domain} />
      ))}
      <ForEditors>
        <SaveForm verb={t("domains.add")} save={add}>
          <Input mono name="domain" label={t("domains.new")} placeholder="shop.example.com" />
        </SaveForm>
      </ForEditors>
    </Section>
  );
}

function Domain({
  subject,
  name,
  url,
  state,
  records,
  trouble,
}: Schemas["Domain"] & { subject: Subject }) {
  const checking = useMutation({ mutationFn: () => check(subject, name) });
  const isReady = state === "ready";
  return (
    <div className="stack domain">
      <div className="row">
        <strong className="clip grow">
          {isReady ? (
            <a href={url} target="_blank" rel="noreferrer">
              {name}
            </a>
          ) : (
            name
          )}
        </strong>
        <Badge tone={isReady ? "good" : "warn"}>{t(`domain.${state}`)}</Badge>
        <ForEditors>
          {!isReady && (
            <IconButton
              icon={RotateCw}
              label={t("domain.check", { name })}
              busy={checking.isPending}
              onClick={() => checking.mutate()}
            />
          )}
          <RemoveButton
            label={t("removeNamed", { name })}
            text={t("domain.remove.text")}
            action={() => thenRefresh(subject, api.DELETE(DOMAIN, inDomain(subject, name)))}
          />
        </ForEditors>
      </div>
      {state === "uncertified" && trouble && (
        <p className="muted">{translate(trouble) ?? trouble}</p>
      )}
      {state === "unverified" && (
        <>
          <p className="muted">{t("domain.records")}</p>
          {records.map(({ kind, name, value }) => (
            <div key={kind} className="record">
              <code>{kind}</code>
              <Copy label={t("domain.record.name", { kind })} text={name} />
              <Copy label={t("domain.record.value", { kind })} text={value} />
            </div>
          ))}
        </>
      )}
    </div>
  );
}
