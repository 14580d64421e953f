// Images for a message, made no larger than a model can use.

import { t } from "../i18n/index.ts";

const LONGEST_SIDE = 1568;
export const MOST_IMAGES = 4;

/** As a `data:` URL. */
export async function prepare(file: File): Promise<string> {
  const image = await createImageBitmap(file).catch(() => undefined);
  if (!image) throw new RangeError(t("chat.notImage", { name: file.name }));
  const scale = Math.min(1, LONGEST_SIDE / Math.max(image.width, image.height));
  const canvas = document.createElement("canvas");
  canvas.width = Math.ceil(image.width * scale);
  canvas.height = Math.ceil(image.height * scale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  // PNG keeps a screenshot's text sharp, and is too large for a photograph.
  const sharp = canvas.toDataURL("image/png");
  return sharp.length < 1_500_000 ? sharp : canvas.toDataURL("image/jpeg", 0.85);
}

export const base64In = (url: string) => url.slice(url.indexOf(",") + 1);
