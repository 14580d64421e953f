// The plan. What was worked out shows in grey, and what is typed over it is kept.

import { t } from "../i18n/index.ts";
import { SaveForm } from "../settings/ChangeForm.tsx";
import { Input, numberIn, Select, type Values } from "../ui/Form.tsx";
import { Section } from "../ui/Section.tsx";
import { changeApp, type Plan, type Subject } from "./app.ts";

const KINDS = ["dockerfile", "static", "vite", "next", "node", "python", "custom"] as const;
const TEXTS = [
  "folder",
  "dockerfile",
  "setup",
  "install",
  "build",
  "output",
  "start",
  "health",
] as const;

export function PlanForm({ subject, found }: { subject: Subject; found: Plan }) {
  const edits = subject.app?.plan ?? {};
  const save = (values: Values) => {
    // An empty line, which the CLI can set, says that there is no such step.
    const texts = TEXTS.map((name) => [
      name,
      values(name).trim() || (edits[name] === "" ? "" : null),
    ]);
    const plan: Plan = {
      ...Object.fromEntries(texts),
      kind: values("kind") || null,
      port: numberIn(values("port")),
      private: edits.private,
      exclusive: values("handover") === "exclusive",
      allow: values("allow")
        .split(",")
        .map((it) => it.trim())
        .filter(Boolean),
    };
    return changeApp(subject, { plan });
  };
  const field = (name: (typeof TEXTS)[number] | "port", or = "") => (
    <Input
      mono
      name={name}
      label={t(`plan.${name}`)}
      placeholder={`${found[name] ?? or}`}
      defaultValue={edits[name] ?? ""}
    />
  );
  const automatic = found.kind && !edits.kind ? ` (${t(`kind.${found.kind}`)})` : "";
  return (
    <Section title={t("plan")} text={t("plan.text")}>
      <SaveForm note={t("plan.note")} save={save}>
        <div className="fields">
          <Select
            key={edits.kind}
            name="kind"
            label={t("plan.kind")}
            defaultValue={edits.kind ?? ""}
          >
            <option value="">{t("kind.automatic") + automatic}</option>
            {KINDS.map((kind) => (
              <option key={kind} value={kind}>
                {t(`kind.${kind}`)}
              </option>
            ))}
          </Select>
          {field("folder", ".")}
          {found.dockerfile ? field("dockerfile") : field("output")}
        </div>
        {!found.dockerfile && field("install")}
        {!found.dockerfile && field("build")}
        {!found.output && field("start", found.dockerfile ? "CMD" : "")}
        <details className="advanced">
          <summary>{t("plan.more")}</summary>
          <div className="stack">
            {!found.dockerfile && field("setup")}
            <div className="fields">
              {field("port", "EXPOSE")}
              {field("health")}
            </div>
            <Select
              key={`${edits.exclusive}`}
              name="handover"
              label={t("plan.handover")}
              defaultValue={edits.exclusive ? "exclusive" : ""}
            >
              <option value="">{t("plan.handover.overlap")}</option>
              <option value="exclusive">{t("plan.handover.exclusive")}</option>
            </Select>
            <Input
              key={edits.allow?.join()}
              mono
              name="allow"
              label={t("plan.allow")}
              hint={t("plan.allow.hint")}
              defaultValue={edits.allow?.join(", ")}
            />
          </div>
        </details>
      </SaveForm>
    </Section>
  );
}
