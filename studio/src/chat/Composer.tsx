import { useMutation } from "@tanstack/react-query";
import { ArrowUp, ImagePlus, Square, X } from "lucide-react";
import { type KeyboardEvent, useRef, useState } from "react";
import { t } from "../i18n/index.ts";
import { useStore } from "../lib/store.ts";
import { useProject } from "../project/context.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { Form } from "../ui/Form.tsx";
import { stop } from "./conversation.ts";
import { base64In, MOST_IMAGES, prepare } from "./images.ts";
import { draftOf, useSend } from "./sending.ts";

export function Composer({ isBusy }: { isBusy: boolean }) {
  const { id } = useProject();
  const draft = draftOf(id);
  const text = useStore(draft);
  const [images, setImages] = useState<string[]>([]);
  const [flaw, setFlaw] = useState<string>();
  const picker = useRef<HTMLInputElement>(null);
  const sending = useSend();
  const stopping = useMutation({ mutationFn: () => stop(id) });
  const canSend = !isBusy && !sending.isPending && (text.trim() !== "" || images.length > 0);

  function submit(): void {
    const onSuccess = () => {
      if (draft.get() === text) draft.set("");
      setImages([]);
    };
    if (canSend) sending.mutate({ text, images: images.map(base64In) }, { onSuccess });
  }

  async function attach(files: FileList | null): Promise<void> {
    try {
      const all = new Set([...images, ...(await Promise.all([...(files ?? [])].map(prepare)))]);
      setFlaw(all.size > MOST_IMAGES ? t("chat.tooManyImages", { most: MOST_IMAGES }) : undefined);
      setImages([...all].slice(0, MOST_IMAGES));
    } catch (error) {
      setFlaw((error as Error).message);
    }
  }

  function onKeyDown(event: KeyboardEvent): void {
    // A phone's keyboard has no Shift, so there Enter is a new line.
    const isTouch = matchMedia("(pointer: coarse)").matches;
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing || isTouch) return;
    event.preventDefault();
    submit();
  }

  return (
    <Form className="composer" onSubmit={submit}>
      {images.length > 0 && (
        <ul className="row pictures">
          {images.map((image) => (
            <li key={image}>
              <img src={image} alt={t("chat.image")} />
              <IconButton
                icon={X}
                label={t("chat.removeImage")}
                onClick={() => setImages(images.filter((other) => other !== image))}
              />
            </li>
          ))}
        </ul>
      )}
      <textarea
        aria-label={t("chat.message")}
        placeholder={t("chat.placeholder")}
        rows={2}
        value={text}
        onChange={(event) => draft.set(event.target.value)}
        onKeyDown={onKeyDown}
        onPaste={({ clipboardData }) => clipboardData.files.length && attach(clipboardData.files)}
        onDrop={(event) => {
          if (!event.dataTransfer.files.length) return;
          event.preventDefault();
          attach(event.dataTransfer.files);
        }}
      />
      <div className="row">
        <IconButton
          icon={ImagePlus}
          label={t("chat.attach")}
          onClick={() => picker.current?.click()}
        />
        <input
          ref={picker}
          type="file"
          accept="image/*"
          multiple
          hidden
          onChange={({ target }) => attach(target.files).then(() => target.form?.reset())}
        />
        <output className="grow muted">{flaw}</output>
        {isBusy ? (
          <Button icon={Square} busy={stopping.isPending} onClick={() => stopping.mutate()}>
            {t("chat.stop")}
          </Button>
        ) : (
          <IconButton
            type="submit"
            look="primary"
            icon={ArrowUp}
            label={t("chat.send")}
            disabled={!canSend}
          />
        )}
      </div>
    </Form>
  );
}
