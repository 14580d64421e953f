import type { Role } from "../api/types.ts";
import { t } from "../i18n/index.ts";

const IN_A_TEAM: Role[] = ["viewer", "editor", "owner"];

export function RoleOptions({ roles = IN_A_TEAM }: { roles?: Role[] }) {
  return roles.map((role) => (
    <option key={role} value={role}>
      {t(`role.${role}`)}
    </option>
  ));
}
