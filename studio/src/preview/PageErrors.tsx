// The errors that the page in the frame has met, as the gateway's script tells.

import { X } from "lucide-react";
import { useEffect, useState } from "react";
import { FixButton } from "../chat/FixButton.tsx";
import { t } from "../i18n/index.ts";
import { IconButton } from "../ui/Button.tsx";
import { Notice } from "../ui/Notice.tsx";

const [MOST, LONGEST] = [5, 2000];

export function PageErrors({ origin }: { origin: string }) {
  const [errors, setErrors] = useState<string[]>([]);
  useEffect(() => {
    const listen = (message: MessageEvent) => {
      const report = message.data?.sablonConsole;
      if (message.origin !== origin || !Array.isArray(report?.errors)) return;
      const news: string[] = report.errors.map((it: unknown) => String(it).slice(0, LONGEST));
      setErrors((known) => [...new Set([...(report.loaded ? [] : known), ...news])].slice(0, MOST));
    };
    addEventListener("message", listen);
    return () => removeEventListener("message", listen);
  }, [origin]);
  const actions = (
    <>
      <FixButton error={errors.join("\n\n")} />
      <IconButton icon={X} label={t("close")} onClick={() => setErrors([])} />
    </>
  );
  return (
    errors[0] !== undefined && (
      <div className="page-errors">
        <Notice tone="warn" title={t("preview.error")} actions={actions}>
          {errors[0].split("\n", 1)[0]?.slice(0, 200)}
        </Notice>
      </div>
    )
  );
}
