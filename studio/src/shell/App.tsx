import { KeyRound } from "lucide-react";
import { lazy, useEffect } from "react";
import { Route, Switch } from "wouter";
import { isSignedOut } from "../api/client.ts";
import { language, t } from "../i18n/index.ts";
import { useStore } from "../lib/store.ts";
import { ProjectPage } from "../project/ProjectPage.tsx";
import { ProjectsPage } from "../projects/ProjectsPage.tsx";
import { Copy } from "../ui/Copy.tsx";
import { Empty } from "../ui/Notice.tsx";
import { Toasts } from "../ui/Toasts.tsx";
import { Boundary } from "./Boundary.tsx";
import { Plain } from "./Header.tsx";

const UsagePage = lazy(() => import("../usage/UsagePage.tsx"));

export function App() {
  const spoken = useStore(language);
  useEffect(() => {
    document.documentElement.lang = spoken;
  }, [spoken]);

  if (useStore(isSignedOut)) return <SignIn title={t("signIn")} />;
  return (
    <Boundary>
      <Switch>
        {/* The server leaves a browser at this address only if the link was refused. */}
        <Route path="/sign-in">
          <SignIn title={t("signIn.spent")} />
        </Route>
        <Route path="/projects/:project/:panel?">
          {({ project, panel }) => <ProjectPage key={project} idOrName={project} panel={panel} />}
        </Route>
        <Route path="/usage">
          <UsagePage />
        </Route>
        <Route>
          <ProjectsPage />
        </Route>
      </Switch>
      <Toasts />
    </Boundary>
  );
}

function SignIn({ title }: { title: string }) {
  return (
    <Plain>
      <Empty icon={KeyRound} title={title} text={t("signIn.text")}>
        <Copy label={t("command")} text="sablon login" />
      </Empty>
    </Plain>
  );
}
