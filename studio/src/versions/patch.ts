// A unified patch, as rows to show.

export interface Row {
  kind: "same" | "added" | "removed" | "gap";
  /** In the new file or, for a removed line, in the old. */
  number?: number;
  text: string;
}

export function rowsOf(patch: string): Row[] {
  const rows: Row[] = [];
  let [before, after] = [0, 0];
  for (const line of patch.split("\n")) {
    const text = line.slice(1).replace(/\r$/, "");
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      if (rows.length > 0) rows.push({ kind: "gap", text: "" });
    } else if (line.startsWith("+")) {
      rows.push({ kind: "added", number: after++, text });
    } else if (line.startsWith("-")) {
      rows.push({ kind: "removed", number: before++, text });
    } else if (line.startsWith(" ")) {
      before++;
      rows.push({ kind: "same", number: after++, text });
    }
  }
  return rows;
}
