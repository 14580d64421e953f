// The end of a log, as lines. However fast it grows, the work of a frame stays the same.

const MOST_LINES = 100_000;
const LONGEST_LINE = 4000;
/** Of what came between two looks. The rest would scroll past unseen. */
const MOST_PENDING = 8 << 20;

export class Tail {
  #decoder = new TextDecoder();
  #pending: Uint8Array[] = [];
  #pendingBytes = 0;
  #lines = [""];

  add(chunk: Uint8Array): void {
    this.#pending.push(chunk);
    this.#pendingBytes += chunk.length;
    while (this.#pendingBytes > MOST_PENDING) {
      this.#pendingBytes -= this.#pending.shift()?.length ?? 0;
    }
  }

  /** Undefined if nothing has come since the last time. */
  read(): string[] | undefined {
    if (this.#pending.length === 0) return;
    const text = this.#pending.map((it) => this.#decoder.decode(it, { stream: true })).join("");
    this.#pending = [];
    this.#pendingBytes = 0;
    const fresh = (this.#lines.pop() + text).split("\n");
    const all = this.#lines.concat(fresh.slice(-MOST_LINES).map(asLeftOnScreen));
    this.#lines = all.slice(-MOST_LINES);
    return this.#lines.slice(0, this.#lines.at(-1) ? undefined : -1);
  }
}

/** A progress bar draws itself again after each `\r`. */
function asLeftOnScreen(line: string): string {
  const start = line.length > 1 ? line.lastIndexOf("\r", line.length - 2) + 1 : 0;
  return line.slice(start, start + LONGEST_LINE);
}
