import { useMutation } from "@tanstack/react-query";
import { Pause, PowerOff } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { refresh } from "../api/cache.ts";
import { api, inProject } from "../api/client.ts";
import { usePages } from "../api/pages.tsx";
import { inTeam } from "../api/team.ts";
import type { Schemas } from "../api/types.ts";
import { MB, number, size } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { reasonTitle } from "../project/Banners.tsx";
import { StateBadge, TONES } from "../project/StateBadge.tsx";
import { IconButton } from "../ui/Button.tsx";
import { Select } from "../ui/Form.tsx";
import { Line, Lines, RemoveButton } from "../ui/Lines.tsx";
import { Section } from "../ui/Section.tsx";
import { useOverview } from "./Overview.tsx";

type State = Schemas["State"];

export function Sandboxes() {
  const [state, setState] = useState<State>();
  const counts = useOverview().data?.states;
  const projects = usePages(
    ["admin", "projects", state],
    ({ params }) =>
      api.GET("/api/v1/admin/projects", { params: { query: { ...params.query, state } } }),
    2000,
  );
  return (
    <Section title={t("sandboxes")} text={t("sandboxes.text")}>
      <div className="filter-by">
        <Select
          label={t("state")}
          onChange={({ target }) => setState((target.value as State) || undefined)}
        >
          <option value="">{t("sandboxes.all")}</option>
          {(Object.keys(TONES) as State[]).map((it) => (
            <option key={it} value={it}>
              {t(`state.${it}`)} ({number(counts?.[it] ?? 0)})
            </option>
          ))}
        </Select>
      </div>
      <Lines {...projects}>{(project) => <Sandbox key={project.id} {...project} />}</Lines>
      {projects.more}
    </Section>
  );
}

function Sandbox({ id, name, team_id, team_name, memory_mb, sandbox }: Schemas["TeamProject"]) {
  const power = async (action: "pause" | "stop") => {
    const options = { ...inProject(id), ...inTeam(team_id) };
    await api.POST(`/api/v1/projects/{project}/sandbox/${action}`, options);
    await refresh("admin");
  };
  const pausing = useMutation({ mutationFn: () => power("pause") });
  const { state, actions, failure } = sandbox;
  return (
    <Line
      title={<Link href={`/projects/${id}`}>{name}</Link>}
      details={[team_name, size(memory_mb * MB), failure && reasonTitle(failure.reason)]}
    >
      <StateBadge state={state} />
      {actions.includes("pause") ? (
        <IconButton
          icon={Pause}
          label={t("sandboxes.pause", { name })}
          busy={pausing.isPending}
          onClick={() => pausing.mutate()}
        />
      ) : (
        <span className="no-button" />
      )}
      {actions.includes("stop") ? (
        <RemoveButton
          icon={PowerOff}
          label={t("sandboxes.stop", { name })}
          text={t("sandboxes.stop.text")}
          verb={t("power.stop")}
          action={() => power("stop")}
        />
      ) : (
        <span className="no-button" />
      )}
    </Line>
  );
}
