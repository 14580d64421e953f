// The header outside a project: the team, and the pages around its projects.

import { ChartLine, ChevronsUpDown, ServerCog, Users } from "lucide-react";
import { Link, useLocation } from "wouter";
import { useMe } from "../account/me.tsx";
import { switchTeam } from "../api/team.ts";
import { t } from "../i18n/index.ts";
import { Button } from "../ui/Button.tsx";
import { Choices, Menu } from "../ui/Menu.tsx";

const PLACES = [
  { href: "/usage", icon: ChartLine, word: "panel.usage" },
  { href: "/team", icon: Users, word: "team" },
  { href: "/admin", icon: ServerCog, word: "admin" },
] as const;

export function Places() {
  const { user, team } = useMe();
  const [here] = useLocation();
  const open = PLACES.filter(({ href }) => (href === "/admin" ? user.operator : team));
  return (
    <>
      <div className="row grow team-switch">
        <TeamSwitch />
      </div>
      <nav className="row places" aria-label={t("places")}>
        {open.map(({ href, icon: Icon, word }) => (
          <Link
            key={href}
            href={href}
            className="button quiet"
            aria-label={t(word)}
            aria-current={href === here && "page"}
          >
            <Icon />
            <span className="wide-only">{t(word)}</span>
          </Link>
        ))}
      </nav>
    </>
  );
}

function TeamSwitch() {
  const { team, teams } = useMe();
  const [here] = useLocation();
  if (!team) return null;
  // An operator may be in a team that is not one of theirs.
  const choices = teams.some(({ id }) => id === team.id) ? teams : [...teams, team];
  if (choices.length === 1) return <span className="muted clip">{team.name}</span>;
  const trigger = (
    <Button look="quiet" aria-label={t("team.current", { name: team.name })}>
      <span className="clip">{team.name}</span>
      <ChevronsUpDown />
    </Button>
  );
  return (
    <Menu align="start" trigger={trigger}>
      <Choices
        label={t("teams")}
        value={team.id}
        choices={choices.map(({ id, name }) => [id, name])}
        onChange={(id) => switchTeam(id, PLACES.some(({ href }) => href === here) ? here : "/")}
      />
    </Menu>
  );
}
