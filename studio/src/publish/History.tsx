import { useMutation } from "@tanstack/react-query";
import { Download, Ellipsis, ScrollText, Upload } from "lucide-react";
import { useState } from "react";
import { useMay } from "../account/me.tsx";
import { api, data } from "../api/client.ts";
import { moment } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { download } from "../lib/transfer.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { Ask } from "../ui/Dialog.tsx";
import { Input, type Values } from "../ui/Form.tsx";
import { Item, Menu } from "../ui/Menu.tsx";
import { Badge, type Tone } from "../ui/Notice.tsx";
import { Section } from "../ui/Section.tsx";
import { toast } from "../ui/Toasts.tsx";
import { APP, addressOf, inApp, type Release, type Subject, thenRefresh } from "./app.ts";
import { LogDialog } from "./Log.tsx";

const TONES: Record<Release["state"], Tone> = {
  building: "warn",
  starting: "warn",
  live: "good",
  retired: "none",
  failed: "bad",
};
const AT_FIRST = 5;

export function History({ subject }: { subject: Subject }) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = subject.releases.filter(
    (it, index) => showsAll || index < AT_FIRST || it.state === "live",
  );
  return (
    <Section title={t("releases")} text={t("releases.text")}>
      <ul className="lines releases">
        {shown.map((release) => (
          <Row key={release.number} subject={subject} release={release} />
        ))}
      </ul>
      {shown.length < subject.releases.length && (
        <Button look="quiet" onClick={() => setShowsAll(true)}>
          {t("releases.more")}
        </Button>
      )}
    </Section>
  );
}

function Row({ subject, release }: { subject: Subject; release: Release }) {
  const { number, state, has_image } = release;
  const [dialog, setDialog] = useState<"log" | "push">();
  const mayEdit = useMay("editor");
  const close = () => setDialog(undefined);
  const returning = useMutation({
    mutationFn: () =>
      thenRefresh(
        subject,
        api.POST(`${APP}/rollback`, { ...inApp(subject), body: { release: number } }),
      ),
  });
  const push = async (values: Values) => {
    const path = { ...inApp(subject).params.path, release: `${number}` };
    const [username, password] = [values("username").trim() || null, values("password") || null];
    const body = { reference: values("reference").trim(), username, password };
    const { reference } = await data(
      api.POST(`${APP}/releases/{release}/push`, { params: { path }, body }),
    );
    toast(t("push.done", { reference }));
  };
  return (
    <li>
      <strong>{t("release", { number })}</strong>
      <span className="muted clip grow">{moment(release.created_at)}</span>
      {state === "retired" && has_image && mayEdit ? (
        <Button busy={returning.isPending} onClick={() => returning.mutate()}>
          {t("release.return")}
        </Button>
      ) : (
        <Badge tone={TONES[state]}>{t(`release.${state}`)}</Badge>
      )}
      <Menu trigger={<IconButton icon={Ellipsis} label={t("release.menu", { number })} />}>
        <Item icon={ScrollText} label={t("release.log")} onSelect={() => setDialog("log")} />
        {has_image && (
          <>
            <Item
              icon={Download}
              label={t("release.export")}
              hint={t("release.export.hint")}
              onSelect={() => download(addressOf(subject, `releases/${number}/image`))}
            />
            {mayEdit && <Item icon={Upload} label={t("push")} onSelect={() => setDialog("push")} />}
          </>
        )}
      </Menu>
      {dialog === "log" && <LogDialog subject={subject} build={number} onClose={close} />}
      {dialog === "push" && (
        <Ask
          title={t("push")}
          text={t("push.text")}
          verb={t("push.verb")}
          action={push}
          onClose={close}
        >
          <Input
            mono
            name="reference"
            label={t("push.reference")}
            placeholder="ghcr.io/acme/shop:1"
          />
          <div className="fields">
            <Input name="username" label={t("push.username")} />
            <Input name="password" type="password" label={t("push.password")} />
          </div>
        </Ask>
      )}
    </li>
  );
}
