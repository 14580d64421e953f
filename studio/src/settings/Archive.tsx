import { moment, size } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { useProject } from "../project/context.ts";
import { TextArea } from "../ui/Form.tsx";
import { Section } from "../ui/Section.tsx";
import { ChangeForm } from "./ChangeForm.tsx";

export function Archive() {
  const { archive, keep } = useProject();
  return (
    <Section title={t("archive")} text={t("archive.text")}>
      <p>
        {archive
          ? t("archive.latest", { when: moment(archive.created_at), size: size(archive.zip_bytes) })
          : t("archive.none")}
      </p>
      <Paths title={t("archive.leftOut")} paths={archive?.left_out} />
      <Paths title={t("archive.lost")} paths={archive?.lost} />
      <ChangeForm changes={(values) => ({ keep: values("keep").split("\n") })}>
        <TextArea
          mono
          name="keep"
          label={t("keep")}
          hint={t("keep.hint")}
          placeholder="api/node_modules"
          defaultValue={keep.join("\n")}
        />
      </ChangeForm>
    </Section>
  );
}

function Paths({ title, paths }: { title: string; paths?: string[] }) {
  if (!paths?.length) return null;
  return (
    <div className="field">
      <h3>{title}</h3>
      <ul className="mono muted paths">
        {paths.map((path) => (
          <li key={path}>{path}</li>
        ))}
      </ul>
    </div>
  );
}
