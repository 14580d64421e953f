// The files in a drop, those of whole folders included.

import { join } from "./paths.ts";

export interface Upload {
  path: string;
  file: File;
}

/** To be called during the event, after which the browser empties `transfer`. */
export async function dropped(transfer: DataTransfer, folder: string): Promise<Upload[]> {
  const found = [...transfer.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return walk(entry, folder);
    return file ? [{ path: join(folder, file.name), file }] : [];
  });
  return (await Promise.all(found)).flat();
}

async function walk(entry: FileSystemEntry, folder: string): Promise<Upload[]> {
  const path = join(folder, entry.name);
  if (entry.isFile) {
    const file = await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends));
    return [{ path, file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const read = () => new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
  const uploads: Upload[][] = [];
  for (let batch = await read(); batch.length > 0; batch = await read()) {
    uploads.push(...(await Promise.all(batch.map((child) => walk(child, path)))));
  }
  return uploads.flat();
}
