import { Unplug, Users } from "lucide-react";
import { lazy, useEffect } from "react";
import { Route, Switch, useLocation } from "wouter";
import { MeContext, useMe } from "../account/me.tsx";
import { useSession } from "../account/session.ts";
import { isSignedOut } from "../api/client.ts";
import { language, t } from "../i18n/index.ts";
import { explain } from "../i18n/server.ts";
import { useStore } from "../lib/store.ts";
import { ProjectPage } from "../project/ProjectPage.tsx";
import { ProjectsPage } from "../projects/ProjectsPage.tsx";
import { Button } from "../ui/Button.tsx";
import { Empty } from "../ui/Notice.tsx";
import { Toasts } from "../ui/Toasts.tsx";
import { Boundary } from "./Boundary.tsx";
import { Plain } from "./Header.tsx";

const AccountPage = lazy(() => import("../account/AccountPage.tsx"));
const AdminPage = lazy(() => import("../admin/AdminPage.tsx"));
const JoinPage = lazy(() => import("../account/JoinPage.tsx"));
const SignIn = lazy(() => import("../account/SignIn.tsx"));
const TeamPage = lazy(() => import("../team/TeamPage.tsx"));
const UsagePage = lazy(() => import("../usage/UsagePage.tsx"));

export function App() {
  const spoken = useStore(language);
  useEffect(() => {
    document.documentElement.lang = spoken;
  }, [spoken]);

  const [path] = useLocation();
  const session = useSession();
  const isStranger = useStore(isSignedOut);
  const me = isStranger ? undefined : session.data;
  // The server leaves a browser at this address only if the link was refused.
  const isLinkSpent = path === "/sign-in";
  const page = () => {
    if (!me && !isStranger) return session.error && <Unreachable error={session.error} />;
    if (path === "/join") return <JoinPage />;
    return me && !isLinkSpent ? <Pages /> : <SignIn isLinkSpent={isLinkSpent} />;
  };
  return (
    <MeContext value={me}>
      <Boundary>{page()}</Boundary>
      <Toasts />
    </MeContext>
  );
}

function Pages() {
  const { user, team } = useMe();
  return (
    <Switch>
      <Route path="/account">
        <AccountPage />
      </Route>
      {!team && (
        <Route>
          <Plain>
            <Empty
              icon={Users}
              title={t("team.none")}
              text={t("team.none.text", { email: user.email ?? "" })}
            />
          </Plain>
        </Route>
      )}
      <Route path="/projects/:project/:panel?">
        {({ project, panel }) => <ProjectPage key={project} idOrName={project} panel={panel} />}
      </Route>
      <Route path="/usage">
        <UsagePage />
      </Route>
      <Route path="/team">
        <TeamPage />
      </Route>
      <Route path="/admin">
        <AdminPage />
      </Route>
      <Route>
        <ProjectsPage />
      </Route>
    </Switch>
  );
}

function Unreachable({ error }: { error: Error }) {
  return (
    <Plain>
      <Empty icon={Unplug} title={explain(error)}>
        <Button onClick={() => location.reload()}>{t("broken.reload")}</Button>
      </Empty>
    </Plain>
  );
}
