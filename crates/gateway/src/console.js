// Reports this page's errors to Sablon, for the assistant, and to the Studio if it is the frame.
(() => {
  // The document is then as the app sent it, which is what hydration expects.
  document.currentScript?.remove();
  const [MOST, LONGEST, HEARTBEAT] = [8, 2000, 30_000];
  const send = fetch.bind(window);
  /** @type {string[]} */
  let errors = [];
  let [loaded, queue] = [true, Promise.resolve()];
  const flush = async () => {
    const report = { loaded, errors };
    [loaded, errors] = [false, []];
    if (parent !== window) parent.postMessage({ sablonConsole: report }, "*");
    await send("/.sablon/console", { method: "POST", body: JSON.stringify(report) }).catch(() => {});
    // A page that fails in a loop must not flood the server.
    await new Promise((rested) => setTimeout(rested, 200));
  };
  const report = () => {
    queue = queue.then(flush);
  };
  const describe = (/** @type {unknown} */ thing) => {
    if (thing instanceof Error) {
      const stack = thing.stack ?? "";
      return stack.includes(thing.message) ? stack : `${thing}\n${stack}`;
    }
    try {
      return typeof thing === "string" ? thing : JSON.stringify(thing);
    } catch {
      return typeof thing;
    }
  };
  const note = (/** @type {unknown[]} */ ...things) => {
    const text = things.map(describe).join(" ").replaceAll(location.origin, "");
    const error = text.slice(0, LONGEST).toWellFormed();
    if (errors.length < MOST && !errors.includes(error) && errors.push(error) === 1) report();
  };

  const onError = (/** @type {Event} */ event) => {
    if (event instanceof ErrorEvent) {
      note(event.error ?? event.message, `(${event.filename}:${event.lineno})`);
    } else if (event.target instanceof HTMLScriptElement) {
      note("Could not load", event.target.src || "a module");
    }
  };
  addEventListener("error", onError, { capture: true });
  addEventListener("unhandledrejection", (event) => note("Unhandled rejection:", event.reason));
  console.error = new Proxy(console.error, {
    apply(error, self, things) {
      note(...things);
      return Reflect.apply(error, self, things);
    },
  });
  // Vite shows a build error in an overlay, and keeps it out of the console.
  addEventListener("DOMContentLoaded", () => {
    let hadOverlay = false;
    const look = () => {
      const overlay = document.querySelector("vite-error-overlay")?.shadowRoot;
      if (hadOverlay && !overlay) {
        // The code builds again, so this counts as a new page.
        [loaded, errors] = [true, []];
        report();
      }
      hadOverlay = !!overlay;
      const parts = [...(overlay?.querySelectorAll(".message, .file, .frame") ?? [])];
      if (overlay) note(parts.map((part) => part.textContent).join("\n"));
    };
    look();
    new MutationObserver(look).observe(document.body, { childList: true });
  });
  report();
  setInterval(report, HEARTBEAT);
})();

