// Files of the user's machine, on their way to becoming a project.

export interface Source {
  title: string;
  /** What to call the project, unless the user says otherwise. */
  name: string;
  zip(): Promise<Blob>;
}

export function nameFrom(title: string): string {
  const words = title.normalize().replace(/\.(zip|git)$/i, "");
  const plain = words.replace(/[^\p{L}\p{N}_.'’-]+/gu, " ").replace(/^[^\p{L}\p{N}]+/u, "");
  return plain.slice(0, 64).trim();
}

export function zipSource(file: File): Source {
  return { title: file.name, name: nameFrom(file.name), zip: async () => file };
}

export function folderSource(files: File[]): Source {
  const folder = files[0]?.webkitRelativePath.split("/")[0] ?? "";
  const paths = new Set(files.map((file) => file.webkitRelativePath));
  // The server would leave these out too: this only spares their upload.
  const isInstalled = ({ webkitRelativePath: path }: File) => {
    const at = path.indexOf("/node_modules/");
    return at >= 0 && paths.has(`${path.slice(0, at)}/package.json`);
  };
  const zip = async () => {
    const { downloadZip } = await import("client-zip");
    const kept = files.filter((file) => !isInstalled(file));
    return downloadZip(kept.map((input) => ({ input, name: input.webkitRelativePath }))).blob();
  };
  return { title: `${folder}/`, name: nameFrom(folder), zip };
}
