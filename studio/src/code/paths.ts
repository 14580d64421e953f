// Paths in the workspace, whose root is "".

export const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (path: string) => path.slice(0, Math.max(path.lastIndexOf("/"), 0));
export const extensionOf = (path: string) => path.slice(path.lastIndexOf(".") + 1).toLowerCase();
export const join = (folder: string, name: string) => (folder ? `${folder}/${name}` : name);

export const isWithin = (path: string, top: string) =>
  top === "" || path === top || path.startsWith(`${top}/`);

/** The path and each folder above it, the root included. */
export function lineage(path: string): string[] {
  return path ? [path, ...lineage(folderOf(path))] : [""];
}

/** What was typed, as the tree would name it. */
export function tidy(typed: string): string {
  const parts = typed.trim().split("/");
  return parts.filter((part) => part !== "" && part !== ".").join("/");
}
