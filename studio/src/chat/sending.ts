import { useMutation } from "@tanstack/react-query";
import type { Schemas } from "../api/types.ts";
import { remembered } from "../lib/remembered.ts";
import { useProject } from "../project/context.ts";
import { send } from "./conversation.ts";

/** On a wide screen. On a narrow one the assistant is a tab. */
export const isChatOpen = remembered("chatOpen", true);

/** What is typed and not yet sent. */
export const draftOf = (project: string) =>
  remembered(`project.${project}.message`, "", sessionStorage);

export function useSend() {
  const { id, attend } = useProject();
  return useMutation({
    mutationFn: (message: Schemas["NewMessage"]) => send(id, message),
    onSuccess: attend,
  });
}
