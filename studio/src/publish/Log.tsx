// A release's build log, or with no `build` what the live release writes.

import { t } from "../i18n/index.ts";
import { LogView } from "../logs/LogView.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import type { Subject } from "./app.ts";

interface Props {
  subject: Subject;
  build?: number;
}

const titleOf = (build?: number) => t(build ? "release.log" : "app.log");

export function Log({ subject: { name }, build, isShown }: Props & { isShown: boolean }) {
  const path = build ? `apps/${name}/releases/${build}` : `apps/${name}`;
  return (
    <div className="column publish-log">
      <LogView
        key={path}
        label={titleOf(build)}
        path={path}
        ends={Boolean(build)}
        isShown={isShown}
      />
    </div>
  );
}

export function LogDialog({ onClose, ...props }: Props & { onClose(): void }) {
  const number = props.build ?? props.subject.app?.release ?? "";
  return (
    <Dialog isWide title={titleOf(props.build)} text={t("release", { number })} onClose={onClose}>
      <Log {...props} isShown />
    </Dialog>
  );
}
