import type { Project } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { hasProcesses, useProject } from "../project/context.ts";
import { Input, numberIn, Select, TextArea, type Values } from "../ui/Form.tsx";
import { Section, Sections } from "../ui/Section.tsx";
import { Archive } from "./Archive.tsx";
import { ChangeForm } from "./ChangeForm.tsx";
import { Network } from "./Network.tsx";
import { Removal } from "./Removal.tsx";
import { Services } from "./Services.tsx";
import { Variables } from "./Variables.tsx";

export default function SettingsPanel() {
  return (
    <Sections>
      <General />
      <Variables />
      <Services />
      <Size />
      <Network />
      <Commands />
      <Archive />
      <Removal />
    </Sections>
  );
}

function General() {
  const { name, pause_after } = useProject();
  return (
    <Section title={t("general")}>
      <ChangeForm
        changes={(values) => ({ name: values("name").trim(), pause_after: values("pause") })}
      >
        <div className="fields">
          <Input name="name" label={t("name")} defaultValue={name} />
          <Input
            name="pause"
            label={t("pauseAfter")}
            hint={t("pauseAfter.hint")}
            defaultValue={pause_after ?? ""}
          />
        </div>
      </ChangeForm>
    </Section>
  );
}

function Size() {
  const { memory_mb, cpus, disk_mb, on_out_of_memory, sandbox } = useProject();
  const changes = (values: Values) => ({
    memory_mb: numberIn(values("memory")),
    cpus: numberIn(values("cpus")),
    disk_mb: numberIn(values("disk")),
    on_out_of_memory: values("shortage") as Project["on_out_of_memory"],
  });
  return (
    <Section title={t("size")} text={t("size.text")}>
      <ChangeForm note={hasProcesses(sandbox) ? t("size.note") : undefined} changes={changes}>
        <div className="fields">
          <Input type="number" name="memory" label={t("size.memory")} defaultValue={memory_mb} />
          <Input type="number" name="cpus" label={t("usage.cpus")} step="any" defaultValue={cpus} />
          <Input type="number" name="disk" label={t("size.disk")} defaultValue={disk_mb} />
        </div>
        {/* A list takes its default only when it is made. */}
        <Select
          key={on_out_of_memory}
          name="shortage"
          label={t("shortage")}
          defaultValue={on_out_of_memory}
        >
          <option value="fail">{t("shortage.fail")}</option>
          <option value="kill_process">{t("shortage.kill_process")}</option>
        </Select>
      </ChangeForm>
    </Section>
  );
}

function Commands() {
  const { setup, install, archive } = useProject();
  return (
    <Section title={t("commands")} text={t("commands.text")}>
      <ChangeForm changes={(values) => ({ setup: values("setup"), install: values("install") })}>
        <TextArea
          mono
          name="setup"
          label={t("setup")}
          hint={t("setup.hint")}
          placeholder="sudo apt-get install -y ffmpeg"
          defaultValue={setup ?? ""}
        />
        <TextArea
          mono
          name="install"
          label={t("install")}
          hint={t("install.hint")}
          placeholder={archive?.install ?? "npm ci"}
          defaultValue={install ?? ""}
        />
      </ChangeForm>
    </Section>
  );
}
