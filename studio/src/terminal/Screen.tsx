import "@xterm/xterm/css/xterm.css";
import { FitAddon } from "@xterm/addon-fit";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { type ITheme, Terminal } from "@xterm/xterm";
import { useEffect, useRef, useState } from "react";
import { refresh } from "../api/cache.ts";
import { keepFollowing } from "../api/streams.ts";
import { t } from "../i18n/index.ts";
import { isReady, useProject } from "../project/context.ts";
import { isDark } from "../ui/theme.ts";
import { Link } from "./link.ts";

function palette(): ITheme {
  const style = getComputedStyle(document.documentElement);
  const token = (name: string) => style.getPropertyValue(`--${name}`);
  const hues = {
    Red: "red",
    Green: "green",
    Yellow: "amber",
    Blue: "blue",
    Magenta: "violet",
    Cyan: "cyan",
  };
  const colors = Object.entries(hues).flatMap(([name, hue]) => [
    [name.toLowerCase(), token(hue)],
    [`bright${name}`, token(hue)],
  ]);
  return {
    ...Object.fromEntries(colors),
    background: token("surface"),
    foreground: token("text"),
    cursor: token("accent"),
    cursorAccent: token("surface"),
    selectionBackground: `${token("blue")}40`,
  };
}

interface Props {
  terminal: string;
  /** It has just been opened, so no screen has shown its output before. */
  isNew: boolean;
  isShown: boolean;
}

export function Screen({ terminal, isNew, isShown }: Props) {
  const { id, sandbox } = useProject();
  const ready = isReady(sandbox);
  const parent = useRef<HTMLDivElement>(null);
  const [opened, setOpened] = useState<{ screen: Terminal; link: Link }>();

  useEffect(() => {
    const box = parent.current as HTMLElement;
    Terminal.strings.promptLabel = t("terminal.input");
    const screen = new Terminal({
      fontFamily: getComputedStyle(box).getPropertyValue("--mono"),
      fontSize: 12.5,
      lineHeight: 1.2,
      scrollback: 10_000,
      minimumContrastRatio: 4.5,
      theme: palette(),
      linkHandler: { activate: (_, url) => window.open(url, "_blank", "noopener") },
    });
    const fit = new FitAddon();
    screen.loadAddon(fit);
    screen.loadAddon(new WebLinksAddon());
    screen.attachCustomKeyEventHandler((event) => !isForTheBrowser(event, screen));
    screen.open(box);
    const refit = () => box.offsetWidth > 0 && fit.fit();
    refit();
    const resizes = new ResizeObserver(refit);
    resizes.observe(box);
    const stopTheming = isDark.subscribe(() => {
      screen.options.theme = palette();
    });
    setOpened({
      screen,
      link: new Link(`/api/v1/projects/${id}/terminals/${terminal}`, screen, isNew),
    });
    return () => {
      stopTheming();
      resizes.disconnect();
      screen.dispose();
    };
  }, [id, terminal, isNew]);

  useEffect(() => {
    if (!opened || !ready) return;
    return keepFollowing(async (signal) => {
      await opened.link.attach(signal);
      // Its shell may have exited.
      await refresh("terminals", id);
    });
  }, [opened, ready, id]);

  useEffect(() => {
    if (isShown) opened?.screen.focus();
  }, [opened, isShown]);

  return <div className="screen" ref={parent} hidden={!isShown} />;
}

/** Shift+Tab leaves the terminal, Ctrl+V pastes, and Ctrl+C copies if there is a selection. */
function isForTheBrowser({ key, ctrlKey, shiftKey }: KeyboardEvent, screen: Terminal): boolean {
  if (key === "Tab") return shiftKey;
  return ctrlKey && (key === "v" || (key === "c" && screen.hasSelection()));
}
