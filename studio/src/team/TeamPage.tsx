import { useQuery } from "@tanstack/react-query";
import { useMay, useMe } from "../account/me.tsx";
import { api, data } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { Page, type View, Views } from "../shell/Page.tsx";
import { Section } from "../ui/Section.tsx";
import { Gauge } from "../usage/Gauge.tsx";
import { Audit } from "./Audit.tsx";
import { Invitations } from "./Invitations.tsx";
import { Members } from "./Members.tsx";
import { measures } from "./quota.ts";
import { Tokens } from "./Tokens.tsx";
import { Webhooks } from "./Webhooks.tsx";

export default function TeamPage() {
  const { name = "", role = "viewer" } = useMe().team ?? {};
  const forAll: View[] = [
    ["overview", t("overview"), Overview],
    ["tokens", t("tokens"), Tokens],
  ];
  const forOwners: View[] = [
    ["webhooks", t("webhooks"), Webhooks],
    ["audit", t("audit"), TeamAudit],
  ];
  const text = t("team.text", { role: t(`role.${role}`), may: t(`role.${role}.text`) });
  return (
    <Page title={name} text={text}>
      <Views views={useMay("owner") ? [...forAll, ...forOwners] : forAll} />
    </Page>
  );
}

const TeamAudit = () => <Audit route="/api/v1/audit" text={t("audit.text")} />;

function Overview() {
  const { data: team } = useQuery({
    queryKey: ["team"],
    queryFn: () => data(api.GET("/api/v1/team")),
    refetchInterval: 5000,
  });
  return (
    <>
      <Section title={t("quota")} text={t("quota.text")} layout="figures">
        {team && measures(team).map((it) => <Gauge key={it.title} {...it} />)}
      </Section>
      <Members />
      {useMay("owner") && <Invitations />}
    </>
  );
}
