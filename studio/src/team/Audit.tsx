import { api } from "../api/client.ts";
import { usePages } from "../api/pages.tsx";
import { date } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { Line, Lines } from "../ui/Lines.tsx";
import { Badge } from "../ui/Notice.tsx";
import { Section } from "../ui/Section.tsx";

interface Props {
  route: "/api/v1/audit" | "/api/v1/admin/audit";
  text: string;
  /** For a log of several teams. */
  nameTeam?(id: string): string;
}

export function Audit({ route, text, nameTeam }: Props) {
  const log = usePages(["audit", route], (page) => api.GET(route, page));
  return (
    <Section title={t("audit")} text={text}>
      <Lines {...log} none={t("audit.none")}>
        {({ id, at, team, actor, token, address, action, target, status, count }) => (
          <Line
            key={id}
            title={
              <>
                <code>{action}</code>{" "}
                <code className="muted">{target.replace(/^\/api\/v1/, "")}</code>
              </>
            }
            details={[
              date(at, { dateStyle: "medium", timeStyle: "medium" }),
              actor ?? t("audit.stranger"),
              team && nameTeam && t("team.current", { name: nameTeam(team) }),
              token && t("audit.token", { token }),
              address,
              count > 1 && t("audit.times", { count }),
            ]}
          >
            <Badge tone={status < 400 ? "good" : "bad"}>{`${status}`}</Badge>
          </Line>
        )}
      </Lines>
      {log.more}
    </Section>
  );
}
