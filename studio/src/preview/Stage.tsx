// The app's frame, or the reason why it is not there. Loading a page is activity, so the frame
// is made only for a user who is present, and its address never changes by itself.

import { AppWindow } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useMay } from "../account/me.tsx";
import { FixButton } from "../chat/FixButton.tsx";
import { t } from "../i18n/index.ts";
import { useSettled } from "../lib/time.ts";
import { hasProcesses, isReady, useProject } from "../project/context.ts";
import { NotReady, PausedPill } from "../project/NotReady.tsx";
import { useServices } from "../project/records.ts";
import { Button } from "../ui/Button.tsx";
import { Empty } from "../ui/Notice.tsx";
import { PageErrors } from "./PageErrors.tsx";
import type { Ports } from "./ports.ts";

/** All that an app needs, except to lead the Studio's own tab elsewhere. */
const ALLOWED = `allow-scripts allow-same-origin allow-forms allow-modals allow-downloads
  allow-popups allow-popups-to-escape-sandbox allow-pointer-lock`;

interface Props {
  ports: Ports;
  url?: string;
  width: string;
  onLoad(): void;
}

export function Stage({ ports, url, width, onLoad }: Props) {
  const { sandbox, isAttended } = useProject();
  const [source, setSource] = useState<string>();
  const isServing = isReady(sandbox) && ports.isListening;
  if (!source && url && isServing && isAttended) setSource(url);
  if (source && !hasProcesses(sandbox)) setSource(undefined);

  // A dev server that restarts in a moment does not blank the page.
  const isDown = isReady(sandbox) && !isServing;
  const staysDown = useSettled(isDown, 1000) && isDown;
  return (
    <div className="column stage">
      {source && (
        <iframe
          title={t("preview.frame")}
          src={source}
          style={{ width }}
          sandbox={ALLOWED}
          allow="clipboard-write; fullscreen"
          inert={staysDown}
          onLoad={onLoad}
        />
      )}
      {source && !staysDown && <PageErrors origin={new URL(source).origin} />}
      {source && !staysDown ? <PausedPill /> : <Absence {...ports} />}
    </div>
  );
}

function Absence({ port, isListening, isKnown }: Ports) {
  const { id, sandbox, isAttended, attend } = useProject();
  const hasCrashed = useServices()?.some((it) => it.port === port && it.exit_code);
  const linkTo = (panel: "terminal" | "logs") => (
    <Link className="button" href={`/projects/${id}/${panel}`}>
      {t(`preview.see.${panel}`)}
    </Link>
  );
  const mayEdit = useMay("editor");
  if (!isReady(sandbox)) return <NotReady />;
  if (!isKnown || (isListening && isAttended)) return <Empty title={t("loading")} />;
  if (isListening) {
    return (
      <Empty icon={AppWindow} title={t("preview.ready")}>
        <Button onClick={attend}>{t("preview.show")}</Button>
      </Empty>
    );
  }
  return port ? (
    <Empty title={t("preview.waiting")} text={t("preview.waiting.text", { port })}>
      {linkTo("logs")}
      {hasCrashed && <FixButton error={t("chat.fix.down", { port })} />}
    </Empty>
  ) : (
    <Empty
      icon={AppWindow}
      title={t("preview.none")}
      text={mayEdit ? t("preview.none.text") : undefined}
    >
      {mayEdit && linkTo("terminal")}
    </Empty>
  );
}
