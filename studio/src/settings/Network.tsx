import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { Select, TextArea, type Values } from "../ui/Form.tsx";
import { Section } from "../ui/Section.tsx";
import { ChangeForm } from "./ChangeForm.tsx";

const EVERYTHING = "0.0.0.0/0";

export function Network() {
  const { outbound, public_ports } = useProject();
  const reach = outbound.deny.includes(EVERYTHING) ? "list" : "open";
  // Single ranges are denied through the API, and saving here keeps them.
  const denied = outbound.deny.filter((range) => range !== EVERYTHING);
  const changes = (values: Values) => ({
    outbound: {
      allow: values("allow").match(/[^\s,]+/g) ?? [],
      deny: values("reach") === "list" ? [...denied, EVERYTHING] : denied,
    },
  });
  const note = denied.length ? t("network.denied", { ranges: denied.join(", ") }) : undefined;
  return (
    <Section title={t("network")} text={t(public_ports ? "network.public" : "network.text")}>
      <ChangeForm changes={changes} note={note}>
        <Select key={reach} name="reach" label={t("network.reach")} defaultValue={reach}>
          <option value="open">{t("network.open")}</option>
          <option value="list">{t("network.list")}</option>
        </Select>
        <TextArea
          mono
          name="allow"
          label={t("network.allow")}
          hint={t("network.allow.hint")}
          placeholder="registry.example.com"
          defaultValue={outbound.allow.join("\n")}
        />
      </ChangeForm>
    </Section>
  );
}
