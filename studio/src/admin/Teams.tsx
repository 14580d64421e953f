import { ChartLine, Ellipsis, Pencil, Trash2, Users } from "lucide-react";
import { useState } from "react";
import { refresh } from "../api/cache.ts";
import { api, Problem } from "../api/client.ts";
import { usePages } from "../api/pages.tsx";
import { switchTeam } from "../api/team.ts";
import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { MEASURED, measures, QUOTAS } from "../team/quota.ts";
import { IconButton } from "../ui/Button.tsx";
import { Ask } from "../ui/Dialog.tsx";
import { Input, Refusal, type Values } from "../ui/Form.tsx";
import { AddButton } from "../ui/Lines.tsx";
import { Item, Menu } from "../ui/Menu.tsx";
import { Section } from "../ui/Section.tsx";

type Team = Schemas["Team"];

const TEAM = "/api/v1/admin/teams/{team}";

export const useTeams = () =>
  usePages(["admin", "teams"], (page) => api.GET("/api/v1/admin/teams", page));

/** The team may be the one that this tab is in. */
const readAgain = () => refresh("me").then(() => refresh("admin"));

export function Teams() {
  const { items, error, more } = useTeams();
  return (
    <Section title={t("teams")} text={t("teams.text")}>
      <Refusal error={error} />
      <table className="ledger teams">
        <thead>
          <tr>
            <th>{t("team")}</th>
            {MEASURED.map((it) => (
              <th key={it}>{t(`quota.${it}`)}</th>
            ))}
            <td />
          </tr>
        </thead>
        <tbody>
          {items?.map((team) => (
            <Row key={team.id} team={team} />
          ))}
        </tbody>
      </table>
      {more}
      <AddButton label={t("teams.new")} dialog={TeamDialog} />
    </Section>
  );
}

function Row({ team }: { team: Team }) {
  const { id, name } = team;
  const [dialog, show] = useState<"edit" | "remove">();
  const close = () => show(undefined);
  return (
    <tr>
      <th scope="row">{name}</th>
      {measures(team).map(({ title, value, limit, format }) => (
        <td key={title}>
          <span>{format(value)}</span>{" "}
          {limit != null && <span className="muted">/ {format(limit)}</span>}
        </td>
      ))}
      <td>
        <Menu trigger={<IconButton icon={Ellipsis} label={t("tree.actions", { name })} />}>
          <Item icon={Pencil} label={t("teams.edit")} onSelect={() => show("edit")} />
          <Item icon={Users} label={t("members")} onSelect={() => switchTeam(id, "/team")} />
          <Item
            icon={ChartLine}
            label={t("panel.usage")}
            onSelect={() => switchTeam(id, "/usage")}
          />
          <Item icon={Trash2} label={t("delete")} danger onSelect={() => show("remove")} />
        </Menu>
        {dialog === "edit" && <TeamDialog team={team} onClose={close} />}
        {dialog === "remove" && (
          <Ask
            danger
            title={t("deleteNamed", { name })}
            text={t("teams.remove.text")}
            verb={t("delete")}
            action={() => api.DELETE(TEAM, { params: { path: { team: id } } }).then(readAgain)}
            onClose={close}
          />
        )}
      </td>
    </tr>
  );
}

function limitIn(typed: string): number | null {
  if (!typed.trim()) return null;
  const limit = Number(typed.replace(/,(?=\d{1,2}$)/, "."));
  // In JSON it would become null, which lifts the limit.
  if (!Number.isFinite(limit)) throw new Problem("invalid_request", "");
  return limit;
}

function TeamDialog({ team, onClose }: { team?: Team; onClose(): void }) {
  const save = async (values: Values) => {
    const quota = Object.fromEntries(QUOTAS.map((it) => [it, limitIn(values(it))]));
    const body = { name: values("name").trim(), quota };
    await (team
      ? api.PATCH(TEAM, { params: { path: { team: team.id } }, body })
      : api.POST("/api/v1/admin/teams", { body }));
    await readAgain();
  };
  return (
    <Ask
      title={team ? t("editNamed", { name: team.name }) : t("teams.new")}
      text={t(team ? "teams.edit.text" : "teams.new.text")}
      verb={t(team ? "save" : "create")}
      action={save}
      onClose={onClose}
    >
      <Input name="name" label={t("name")} defaultValue={team?.name} />
      <div className="fields quotas">
        {QUOTAS.map((it) => (
          <Input
            key={it}
            name={it}
            inputMode="decimal"
            label={t(`quota.${it}.field`)}
            placeholder={t("noLimit")}
            defaultValue={team?.quota[it] ?? ""}
          />
        ))}
      </div>
    </Ask>
  );
}
