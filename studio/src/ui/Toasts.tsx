import { X } from "lucide-react";
import { t } from "../i18n/index.ts";
import { explain } from "../i18n/server.ts";
import { store, useStore } from "../lib/store.ts";
import { IconButton } from "./Button.tsx";
import { Notice } from "./Notice.tsx";

/** Good news, or an error. */
type News = string | Error;

const shown = store<{ news: News } | undefined>(undefined);

export function toast(news: News): void {
  const mine = { news };
  shown.set(mine);
  const lifetime = typeof news === "string" ? 3000 : 10_000;
  setTimeout(() => shown.get() === mine && shown.set(undefined), lifetime);
}

export function Toasts() {
  const news = useStore(shown)?.news;
  const close = <IconButton icon={X} label={t("close")} onClick={() => shown.set(undefined)} />;
  return (
    <div className="toasts" aria-live="polite">
      {typeof news === "string" && <Notice tone="good">{news}</Notice>}
      {news instanceof Error && (
        <Notice tone="bad" actions={close}>
          {explain(news)}
        </Notice>
      )}
    </div>
  );
}
