import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { refresh } from "../api/cache.ts";
import { api } from "../api/client.ts";
import type { Schemas } from "../api/types.ts";
import { t } from "../i18n/index.ts";
import { Button } from "../ui/Button.tsx";
import { Ask, Dialog } from "../ui/Dialog.tsx";
import { Input, numberIn, Select, type Values } from "../ui/Form.tsx";

const PROVIDERS = { anthropic: "Anthropic", openai: "OpenAI", gemini: "Gemini", ollama: "Ollama" };

export function ModelDialog({
  model,
  fixed,
  onClose,
}: Schemas["ModelChoice"] & { onClose(): void }) {
  const [first = "anthropic", ...rest] = model?.name.split("/") ?? [];
  const [provider, setProvider] = useState(first.toLowerCase());
  const disconnect = useMutation({
    mutationFn: () => api.DELETE("/api/v1/model"),
    onSuccess: () => refresh("model").then(onClose),
  });
  const connect = async (values: Values) => {
    const [url, key, window] = [values("url"), values("key"), numberIn(values("window"))];
    const name = `${provider}/${values("name").trim()}`;
    await api.PUT("/api/v1/model", { body: { name, url, key, window } });
    await refresh("model");
  };
  const dialog = { title: t("model"), onClose };
  if (fixed) return <Dialog {...dialog} text={t("model.fixed", { name: model?.name ?? "" })} />;
  return (
    <Ask {...dialog} text={t("model.text")} verb={t("model.verb")} action={connect}>
      <div className="fields">
        <Select
          label={t("model.provider")}
          value={provider}
          onChange={(event) => setProvider(event.target.value)}
        >
          {Object.entries(PROVIDERS).map(([value, name]) => (
            <option key={value} value={value}>
              {value === "openai" ? t("model.compatible", { name }) : name}
            </option>
          ))}
        </Select>
        <Input name="name" mono label={t("model.name")} defaultValue={rest.join("/")} />
      </div>
      <Input name="key" type="password" mono label={t("model.key")} hint={t("model.key.hint")} />
      <div className="fields">
        <Input
          name="url"
          mono
          label={t("model.url")}
          hint={t("model.url.hint")}
          defaultValue={model?.url ?? ""}
        />
        <Input
          name="window"
          inputMode="numeric"
          label={t("model.window")}
          hint={t("model.window.hint")}
          key={provider}
          defaultValue={provider === first ? model?.window : undefined}
        />
      </div>
      {model && (
        <div>
          <Button busy={disconnect.isPending} onClick={() => disconnect.mutate()}>
            {t("model.disconnect")}
          </Button>
        </div>
      )}
    </Ask>
  );
}
