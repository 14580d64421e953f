// Keeps the waiting page true to the sandbox's state, and loads the app once it listens.
(async (/** @type {string} */ progress) => {
  for (let delay = 100; ; delay = Math.min(delay * 1.1, 1000)) {
    await new Promise((resume) => setTimeout(resume, delay));
    const answer = await fetch(progress).catch(() => null);
    if (answer === null) continue;
    if (answer.status !== 503) return location.reload();
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const [shown, next] = [document, page].map((each) => each.querySelector("main"));
    if (next && shown.innerHTML !== next.innerHTML) {
      shown.replaceChildren(...next.childNodes);
      document.title = page.title;
    }
  }
})(document.currentScript.dataset.poll);
