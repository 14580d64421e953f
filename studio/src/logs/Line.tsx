import Anser from "anser";
import { translate } from "../i18n/server.ts";

const NOTE = "[sablon] ";
/** The Studio's own colours, which can be read on its background. */
const HUES = {
  red: "red",
  green: "green",
  yellow: "amber",
  blue: "blue",
  magenta: "violet",
  cyan: "cyan",
};

export const plain = (line: string) => (line.includes("\x1b") ? Anser.ansiToText(line) : line);

export function Line({ text }: { text: string }) {
  if (text.startsWith(NOTE)) {
    const note = text.slice(NOTE.length);
    return <span className="muted">{NOTE + (translate(note) ?? note)}</span>;
  }
  const parts = Anser.ansiToJson(text, { use_classes: true, remove_empty: true });
  return parts.map(({ content, fg, decorations }, index) => {
    const hue = Object.entries(HUES).find(([name]) => fg?.endsWith(name))?.[1];
    const token = hue ?? (decorations.includes("dim") ? "muted" : "text");
    const fontWeight = decorations.includes("bold") ? 650 : undefined;
    return (
      <span key={index} style={{ color: `var(--${token})`, fontWeight }}>
        {content}
      </span>
    );
  });
}
