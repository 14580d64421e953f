// Tells Sablon when somebody really uses this page, which keeps its sandbox awake or wakes it.
(() => {
  const INTERVAL = 500;
  let [isResting, isOwed] = [false, false];
  const report = () => {
    isOwed = isResting;
    if (isResting) return;
    isResting = true;
    fetch("/.sablon/input", { method: "POST", keepalive: true }).catch(() => {});
    setTimeout(() => {
      isResting = false;
      if (isOwed) report();
    }, INTERVAL);
  };
  const onInput = (/** @type {Event} */ event) => {
    if (!event.isTrusted) return;
    // It marks the requests that this input causes, which may overtake the report.
    // Only the second kind can be set in another site's frame.
    for (const kind of ["lax", "none; secure; partitioned"]) {
      document.cookie = `sablon-input=1; max-age=2; path=/; samesite=${kind}`;
    }
    report();
  };
  for (const type of ["pointerdown", "click", "keydown", "input", "wheel", "drop"]) {
    addEventListener(type, onInput, { capture: true, passive: true });
  }
})();

// Tells the Studio's address bar where this frame is. Only trusted origins may frame it.
if (parent !== window) {
  let told = "";
  const tell = () => {
    const path = location.pathname + location.search + location.hash;
    if (path !== told) parent.postMessage({ sablonPath: path }, "*");
    told = path;
  };
  tell();
  // Not every browser announces what `history.pushState` does.
  setInterval(tell, 300);
}
