// A published app from day to day: its sleep and size, its data, and taking it down.

import { useState } from "react";
import { api, asBody } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { download, pickFiles } from "../lib/transfer.ts";
import { SaveForm } from "../settings/ChangeForm.tsx";
import { Button } from "../ui/Button.tsx";
import { Ask, ConfirmByName } from "../ui/Dialog.tsx";
import { Input, numberIn, Select, type Values } from "../ui/Form.tsx";
import { Section } from "../ui/Section.tsx";
import { toast } from "../ui/Toasts.tsx";
import { APP, type App, addressOf, changeApp, inApp, type Subject, thenRefresh } from "./app.ts";

const confirmed = (subject: Subject, confirm: string) => ({
  params: { ...inApp(subject).params, query: { confirm } },
});

export function Running({ subject, app }: { subject: Subject; app: App }) {
  const save = (values: Values) =>
    changeApp(subject, {
      always_on: values("sleep") === "never",
      memory_mb: numberIn(values("memory")),
      cpus: numberIn(values("cpus")),
    });
  return (
    <Section title={t("app.running")} text={t("app.running.text")}>
      <SaveForm save={save}>
        <div className="fields">
          <Select
            key={`${app.always_on}`}
            name="sleep"
            label={t("app.sleep")}
            defaultValue={app.always_on ? "never" : "idle"}
          >
            <option value="idle">{t("app.sleep.idle")}</option>
            <option value="never">{t("app.sleep.never")}</option>
          </Select>
          <Input
            type="number"
            name="memory"
            label={t("size.memory")}
            defaultValue={app.memory_mb}
          />
          <Input
            type="number"
            name="cpus"
            label={t("usage.cpus")}
            step="any"
            defaultValue={app.cpus}
          />
        </div>
      </SaveForm>
    </Section>
  );
}

export function Data({ subject }: { subject: Subject }) {
  const [zip, setZip] = useState<File>();
  const restore = async (file: File, confirm: string) => {
    await thenRefresh(
      subject,
      api.PUT(`${APP}/data`, { ...confirmed(subject, confirm), ...asBody(file) }),
    );
    toast(t("data.restored"));
  };
  return (
    <Section title={t("data")}>
      <div className="row spread">
        <p className="muted">{t("data.text")}</p>
        <div className="row">
          <Button onClick={() => download(addressOf(subject, "data"))}>{t("data.download")}</Button>
          <Button onClick={() => pickFiles({ accept: ".zip" }, ([file]) => setZip(file))}>
            {t("data.restore")}
          </Button>
        </div>
      </div>
      {zip && (
        <ConfirmByName
          name={subject.name}
          title={t("data.restore.title")}
          text={t("data.restore.text", { name: zip.name })}
          verb={t("data.restore")}
          action={(confirm) => restore(zip, confirm)}
          onClose={() => setZip(undefined)}
        />
      )}
    </Section>
  );
}

/** Only an app that is offline can be removed from here. */
export function TakingDown({ subject }: { subject: Subject }) {
  const [asked, setAsked] = useState<"unpublish" | "app.remove">();
  const way = subject.app?.release ? "unpublish" : "app.remove";
  const dialog = asked && {
    title: t(asked),
    text: t(`${asked}.text`),
    verb: t(asked),
    onClose: () => setAsked(undefined),
  };
  return (
    <Section title={t(way)}>
      <div className="row spread">
        <p className="muted">{t(`${way}.text`)}</p>
        <Button look={way === "unpublish" ? "plain" : "danger"} onClick={() => setAsked(way)}>
          {t(way)}
        </Button>
      </div>
      {dialog && asked === "unpublish" && (
        <Ask
          {...dialog}
          action={() => thenRefresh(subject, api.POST(`${APP}/unpublish`, inApp(subject)))}
        />
      )}
      {dialog && asked === "app.remove" && (
        <ConfirmByName
          {...dialog}
          name={subject.name}
          action={(confirm) => thenRefresh(subject, api.DELETE(APP, confirmed(subject, confirm)))}
        />
      )}
    </Section>
  );
}
