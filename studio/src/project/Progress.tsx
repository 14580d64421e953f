import type { Schemas } from "../api/types.ts";
import { percent } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";

type Operation = Schemas["OperationView"];

const shareDone = ({ progress }: Operation) =>
  progress?.total ? progress.done / progress.total : undefined;

export function describe(operation: Operation): string {
  const share = shareDone(operation);
  return `${t(`operation.${operation.kind}`)}… ${share === undefined ? "" : percent(share)}`;
}

/** With no share to show, it moves to and fro. */
export function Progress({ operation }: { operation: Operation }) {
  const share = shareDone(operation);
  const value = share === undefined ? undefined : Math.round(100 * share);
  return (
    <div
      className="progress"
      role="progressbar"
      aria-label={t(`operation.${operation.kind}`)}
      aria-valuenow={value}
    >
      <span style={{ width: `${value ?? 30}%` }} />
    </div>
  );
}
