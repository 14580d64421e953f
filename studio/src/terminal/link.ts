// Joins a screen to a terminal in the sandbox, and carries on from the same byte after a cut.

import type { Terminal } from "@xterm/xterm";
import { openSocket } from "../api/streams.ts";
import type { Schemas } from "../api/types.ts";

/** Sent when the window gains or loses the focus, to programs that ask. That is not typing. */
const FOCUS_REPORTS = ["\x1b[I", "\x1b[O"];
/** How a screen tells of its cursor, its kind, its modes and its colours. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are escape sequences
const ANSWER = /^\x1b(\[[?>]?[\d;]*(\$y|[Rcnt])$|[\]P])/;
/** The scrollback comes at once, and has all come by then. */
const REPLAY_MS = 400;

export class Link {
  #socket?: WebSocket;
  #offset = 0;
  /** What was typed while there was no socket. */
  #held: Uint8Array<ArrayBuffer>[] = [];
  /** The screen answers questions in the output, and those of the scrollback were answered. */
  #isReplaying: boolean;
  readonly #url: string;
  readonly #screen: Terminal;

  constructor(url: string, screen: Terminal, isNew: boolean) {
    this.#isReplaying = !isNew;
    this.#url = url;
    this.#screen = screen;
    screen.onData((text) => this.#isOwnTalk(text) || this.#type(new TextEncoder().encode(text)));
    screen.onBinary((text) => this.#type(Uint8Array.from(text, (it) => it.charCodeAt(0))));
    screen.onResize(() => this.#resize());
  }

  /** Ends when the socket does. */
  attach(signal: AbortSignal): Promise<void> {
    const socket = openSocket(`${this.#url}?offset=${this.#offset}`);
    const close = () => socket.close();
    signal.addEventListener("abort", close);
    socket.onopen = () => {
      this.#socket = socket;
      const endReplay = () => {
        this.#isReplaying = false;
      };
      setTimeout(() => signal.aborted || this.#screen.write("", endReplay), REPLAY_MS);
      this.#resize();
      for (const bytes of this.#held.splice(0)) socket.send(bytes);
    };
    socket.onmessage = ({ data }) => {
      if (typeof data === "string") this.#take(JSON.parse(data));
      else this.#show(new Uint8Array(data, 1));
    };
    return new Promise((resolve) => {
      socket.onclose = () => resolve(signal.removeEventListener("abort", close));
    });
  }

  #take(notice: Schemas["Notice"]): void {
    if (notice.type === "skipped") this.#offset = notice.offset;
  }

  #show(bytes: Uint8Array): void {
    this.#offset += bytes.length;
    this.#screen.write(bytes);
  }

  #isOwnTalk(text: string): boolean {
    return FOCUS_REPORTS.includes(text) || (this.#isReplaying && ANSWER.test(text));
  }

  #type(bytes: Uint8Array<ArrayBuffer>): void {
    this.#isReplaying = false;
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(bytes);
    else this.#held.push(bytes);
  }

  #resize(): void {
    const { cols, rows } = this.#screen;
    const control: Schemas["Control"] = { type: "resize", cols, rows };
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(control));
  }
}
