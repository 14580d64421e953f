// The ways out of a restore that failed, besides trying again.

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, asBody, inProject } from "../api/client.ts";
import { t } from "../i18n/index.ts";
import { pickFiles } from "../lib/transfer.ts";
import { Button } from "../ui/Button.tsx";
import { Ask } from "../ui/Dialog.tsx";
import { useProject } from "./context.ts";

const ARCHIVE = "/api/v1/projects/{project}/archive";

export function Recovery() {
  const { id, attend } = useProject();
  const [isConfirming, setConfirming] = useState(false);
  const supplying = useMutation({
    mutationFn: (zip: Blob) => api.PUT(ARCHIVE, { ...inProject(id), ...asBody(zip) }),
    onMutate: attend,
  });
  // The banner, and the dialog with it, goes once the sandbox starts: a toast tells of a failure.
  const salvaging = useMutation({
    mutationFn: () => api.POST(`${ARCHIVE}/salvage`, inProject(id)),
    onMutate: attend,
  });
  const supply = () => pickFiles({ accept: ".zip" }, ([zip]) => zip && supplying.mutate(zip));
  return (
    <>
      <Button busy={supplying.isPending} onClick={supply}>
        {t("recovery.supply")}
      </Button>
      <Button busy={salvaging.isPending} onClick={() => setConfirming(true)}>
        {t("recovery.salvage")}
      </Button>
      {isConfirming && (
        <Ask
          title={t("recovery.salvage")}
          text={t("recovery.salvage.text")}
          verb={t("recovery.salvage.verb")}
          action={async () => salvaging.mutate()}
          onClose={() => setConfirming(false)}
        />
      )}
    </>
  );
}
