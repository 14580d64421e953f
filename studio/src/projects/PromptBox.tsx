// A new project from a sentence.

import { useMutation } from "@tanstack/react-query";
import { ArrowUp } from "lucide-react";
import { useLocation } from "wouter";
import { api, data, hasCode } from "../api/client.ts";
import type { Project } from "../api/types.ts";
import { send } from "../chat/conversation.ts";
import { draftOf, isChatOpen } from "../chat/sending.ts";
import { t } from "../i18n/index.ts";
import { IconButton } from "../ui/Button.tsx";
import { Form } from "../ui/Form.tsx";

/** Named by the prompt's first words, and a number if that name is taken. */
async function create(prompt: string, attempt = 1): Promise<Project> {
  const words = prompt.match(/[\p{L}\p{N}]+/gu) ?? [t("newProject")];
  const stem = [...words.slice(0, 5).join(" ")].slice(0, 40).join("").trim();
  const body = { name: attempt > 1 ? `${stem} ${attempt}` : stem, starter: "vite-react" };
  return data(api.POST("/api/v1/projects", { body })).catch((error) =>
    hasCode(error, "already_exists") ? create(prompt, attempt + 1) : Promise.reject(error),
  );
}

export function PromptBox() {
  const [, navigate] = useLocation();
  const starting = useMutation({
    async mutationFn(text: string) {
      const { id } = await create(text);
      // If it cannot be sent, it waits in the project's own box.
      await send(id, { text }).catch(() => draftOf(id).set(text));
      isChatOpen.set(true);
      navigate(`/projects/${id}/chat`);
    },
  });
  const start = (text: string) => text && !starting.isPending && starting.mutate(text);
  return (
    <Form className="row prompt-box" onSubmit={(values) => start(values("prompt").trim())}>
      <input name="prompt" aria-label={t("chat.start")} placeholder={t("chat.start.example")} />
      <IconButton
        type="submit"
        look="primary"
        icon={ArrowUp}
        label={t("chat.start.verb")}
        busy={starting.isPending}
      />
    </Form>
  );
}
