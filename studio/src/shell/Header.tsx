import "./shell.css";
import { useMutation } from "@tanstack/react-query";
import { CircleUserRound, LogOut, UserRound } from "lucide-react";
import { type ReactNode, use } from "react";
import { Link, useLocation } from "wouter";
import { MeContext } from "../account/me.tsx";
import { signOut } from "../account/session.ts";
import { LANGUAGES, type Language, language, t } from "../i18n/index.ts";
import { useStore } from "../lib/store.ts";
import { IconButton } from "../ui/Button.tsx";
import logo from "../ui/logo.svg";
import { Choices, Item, Menu, Separator } from "../ui/Menu.tsx";
import { THEMES, theme } from "../ui/theme.ts";
import { Places } from "./Places.tsx";

interface Props {
  /** In place of the product's name, the team and the links. */
  children?: ReactNode;
  /** After the user's menu, in the top right corner. */
  last?: ReactNode;
}

export function Header({ children, last }: Props) {
  const me = use(MeContext);
  return (
    <header className="header">
      <Link href="/" className="button quiet home" title={t("projects")}>
        <img src={logo} alt={t("projects")} width={22} height={22} />
        {!children && "Sablon"}
      </Link>
      {children ?? (me ? <Places /> : <span className="grow" />)}
      <UserMenu />
      {last}
    </header>
  );
}

function UserMenu() {
  const user = use(MeContext)?.user;
  const [, navigate] = useLocation();
  const leaving = useMutation({ mutationFn: () => signOut("/") });
  return (
    <Menu trigger={<IconButton icon={CircleUserRound} label={t("preferences")} />}>
      {user && (
        <>
          <Item
            icon={UserRound}
            label={t("account")}
            hint={user.email ?? user.name}
            onSelect={() => navigate("/account")}
          />
          <Separator />
        </>
      )}
      <Choices
        label={t("language")}
        value={language.get()}
        choices={Object.entries(LANGUAGES) as [Language, string][]}
        onChange={language.set}
      />
      <Separator />
      <Choices
        label={t("theme")}
        value={useStore(theme)}
        choices={THEMES.map((name) => [name, t(`theme.${name}`)])}
        onChange={theme.set}
      />
      {user && (
        <>
          <Separator />
          <Item icon={LogOut} label={t("signOut")} onSelect={leaving.mutate} />
        </>
      )}
    </Menu>
  );
}

/** A page that has only one thing to say. */
export function Plain({ children }: { children: ReactNode }) {
  return (
    <>
      <Header />
      <main className="column">
        <h1 className="unseen">Sablon</h1>
        <div className="sheet column">{children}</div>
      </main>
    </>
  );
}
