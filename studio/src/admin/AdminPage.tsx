// The whole server, for its operators.

import "./admin.css";
import { ShieldX } from "lucide-react";
import { useMe } from "../account/me.tsx";
import { t } from "../i18n/index.ts";
import { Plain } from "../shell/Header.tsx";
import { Page, Views } from "../shell/Page.tsx";
import { Audit } from "../team/Audit.tsx";
import { Empty } from "../ui/Notice.tsx";
import { Overview } from "./Overview.tsx";
import { Sandboxes } from "./Sandboxes.tsx";
import { Teams, useTeams } from "./Teams.tsx";
import { Users } from "./Users.tsx";

export default function AdminPage() {
  if (!useMe().user.operator) {
    return (
      <Plain>
        <Empty icon={ShieldX} title={t("admin.closed")} />
      </Plain>
    );
  }
  return (
    <Page title={t("admin")} text={t("admin.text")}>
      <Views
        views={[
          ["overview", t("overview"), Overview],
          ["sandboxes", t("sandboxes"), Sandboxes],
          ["teams", t("teams"), Teams],
          ["users", t("users"), Users],
          ["audit", t("audit"), WholeAudit],
        ]}
      />
    </Page>
  );
}

function WholeAudit() {
  const teams = useTeams().items;
  const nameTeam = (id: string) => teams?.find((team) => team.id === id)?.name ?? id;
  return <Audit route="/api/v1/admin/audit" text={t("audit.whole")} nameTeam={nameTeam} />;
}
