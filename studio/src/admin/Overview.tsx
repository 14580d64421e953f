import { useMutation, useQuery } from "@tanstack/react-query";
import { refresh } from "../api/cache.ts";
import { api, data } from "../api/client.ts";
import type { Schemas } from "../api/types.ts";
import { number, size } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { SaveForm } from "../settings/ChangeForm.tsx";
import { Button } from "../ui/Button.tsx";
import { Input, Refusal, type Values } from "../ui/Form.tsx";
import { Line } from "../ui/Lines.tsx";
import { Section } from "../ui/Section.tsx";
import { Gauge } from "../usage/Gauge.tsx";

export const useOverview = () =>
  useQuery({
    queryKey: ["admin", "overview"],
    queryFn: () => data(api.GET("/api/v1/admin/overview")),
    refetchInterval: 3000,
  });

export function Overview() {
  const { data: overview, error } = useOverview();
  if (!overview) return <Refusal error={error} />;
  const { capacity, image, version } = overview;
  return (
    <>
      <Section title={t("capacity")} text={t("capacity.text", { version })} layout="figures">
        {(["running_projects", "running_apps", "running_jobs"] as const).map((it) => (
          <Gauge
            key={it}
            title={t(`capacity.${it}`)}
            value={capacity[it]}
            limit={capacity.places}
            format={number}
          />
        ))}
        {(["memory", "disk"] as const).map((it) => (
          <Gauge
            key={it}
            title={t(`capacity.${it}`)}
            value={capacity[it].total_bytes - capacity[it].free_bytes}
            limit={capacity[it].total_bytes}
            format={size}
          />
        ))}
      </Section>
      <Image {...image} />
    </>
  );
}

async function pull(values: Values): Promise<void> {
  await api.PUT("/api/v1/image", { body: { reference: values("reference").trim() } });
  await refresh("admin");
}

function Image({ id, source }: Schemas["Image"]) {
  const resetting = useMutation({
    mutationFn: () => api.DELETE("/api/v1/image").then(() => refresh("admin")),
  });
  const title = source === "default" || source === "layout" ? t(`image.${source}`) : source;
  return (
    <Section title={t("image")} text={t("image.text")}>
      <ul className="lines roomy">
        <Line title={title} details={[id]}>
          {source !== "default" && (
            <Button busy={resetting.isPending} onClick={() => resetting.mutate()}>
              {t("image.reset")}
            </Button>
          )}
        </Line>
      </ul>
      <SaveForm verb={t("image.pull")} save={pull}>
        <Input
          mono
          name="reference"
          label={t("image.other")}
          placeholder="registry.example.com/sandbox:1"
        />
      </SaveForm>
    </Section>
  );
}
