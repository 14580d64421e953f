import "./shell.css";
import { useMutation } from "@tanstack/react-query";
import { CircleUserRound, LogOut } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { isSignedOut } from "../api/client.ts";
import { LANGUAGES, type Language, language, t } from "../i18n/index.ts";
import { forget } from "../lib/remembered.ts";
import { useStore } from "../lib/store.ts";
import { IconButton } from "../ui/Button.tsx";
import logo from "../ui/logo.svg";
import { Choices, Item, Menu, Separator } from "../ui/Menu.tsx";
import { THEMES, theme } from "../ui/theme.ts";

interface Props {
  /** In place of the product's name. */
  children?: ReactNode;
  /** Before the user's menu. */
  links?: ReactNode;
  /** After it, in the top right corner. */
  last?: ReactNode;
}

export function Header({ children, links, last }: Props) {
  return (
    <header className="header">
      <Link href="/" className="button quiet home" title={t("projects")}>
        <img src={logo} alt={t("projects")} width={22} height={22} />
        {!children && "Sablon"}
      </Link>
      {children ?? <span className="grow" />}
      {links}
      <UserMenu />
      {last}
    </header>
  );
}

async function signOut(): Promise<void> {
  await fetch("/sign-out", { method: "POST" });
  forget("project.");
  location.assign("/");
}

function UserMenu() {
  const leaving = useMutation({ mutationFn: signOut });
  return (
    <Menu trigger={<IconButton icon={CircleUserRound} label={t("preferences")} />}>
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
      {!useStore(isSignedOut) && (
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
