// Files to and from the user's own machine.

export function download(href: string, name = ""): void {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

type Choice = Partial<Pick<HTMLInputElement, "accept" | "multiple" | "webkitdirectory">>;

export function pickFiles(choice: Choice, onPick: (files: File[]) => void): void {
  const picker = Object.assign(document.createElement("input"), { type: "file", ...choice });
  picker.onchange = () => onPick([...(picker.files ?? [])]);
  picker.click();
}
