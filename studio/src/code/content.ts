// What a file's bytes are to the editor.

import { MB } from "../i18n/format.ts";
import { extensionOf } from "./paths.ts";

const LARGEST = { text: 4 * MB, image: 20 * MB };
const IMAGES = new Map([
  ...["png", "gif", "webp", "avif", "bmp", "jpeg"].map((it) => [it, `image/${it}`] as const),
  ["jpg", "image/jpeg"],
  ["ico", "image/x-icon"],
]);

export interface Text {
  kind: "text";
  /** With `\n` in place of `\r\n`, if every line ended so. */
  text: string;
  isCrlf: boolean;
  etag: string;
}

export type Content =
  | Text
  | { kind: "image"; url: string; size: number }
  | { kind: "binary" | "large"; size: number }
  | { kind: "missing" };

export async function decode(path: string, response: Response): Promise<Content> {
  const size = Number(response.headers.get("content-length"));
  const type = IMAGES.get(extensionOf(path));
  if (size > LARGEST[type ? "image" : "text"]) {
    await response.body?.cancel();
    return { kind: "large", size };
  }
  const bytes = await response.arrayBuffer();
  if (type) return { kind: "image", size, url: await dataUrl(new Blob([bytes], { type })) };

  const text = asText(bytes);
  if (text === undefined) return { kind: "binary", size };
  const isCrlf = text.includes("\r\n") && !/(?<!\r)\n/.test(text);
  const etag = response.headers.get("etag") ?? "";
  return { kind: "text", text: isCrlf ? text.replaceAll("\r\n", "\n") : text, isCrlf, etag };
}

export const encode = (text: string, isCrlf: boolean) =>
  new Blob([isCrlf ? text.replaceAll("\n", "\r\n") : text]);

/** Only what would be written back byte for byte. */
function asText(bytes: ArrayBuffer): string | undefined {
  try {
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    return text.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}

/** Unlike a `blob:` address, it does not have the Studio's origin. */
function dataUrl(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = reject;
    reader.readAsDataURL(blob);
  });
}
