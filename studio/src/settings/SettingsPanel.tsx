import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { TextArea } from "../ui/Form.tsx";
import { Removal } from "./Removal.tsx";
import { ChangeForm, Section } from "./Section.tsx";
import { Services } from "./Services.tsx";
import { Variables } from "./Variables.tsx";

export default function SettingsPanel() {
  return (
    <div className="scroll">
      <div className="stack cards">
        <Variables />
        <Services />
        <Commands />
        <Removal />
      </div>
    </div>
  );
}

function Commands() {
  const { setup } = useProject();
  return (
    <Section title={t("commands")} text={t("commands.text")}>
      <ChangeForm changes={(values) => ({ setup: values("setup") })}>
        <TextArea
          mono
          name="setup"
          label={t("setup")}
          hint={t("setup.hint")}
          placeholder="sudo apt-get install -y ffmpeg"
          defaultValue={setup ?? ""}
        />
      </ChangeForm>
    </Section>
  );
}
