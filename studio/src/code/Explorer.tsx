// The ways to a file: the tree, a search, making one and uploading one.

import { FilePlus, Upload as UploadIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ForEditors } from "../account/me.tsx";
import { t } from "../i18n/index.ts";
import { pickFiles } from "../lib/transfer.ts";
import { IconButton } from "../ui/Button.tsx";
import { SearchBox } from "../ui/Form.tsx";
import type { Chore } from "./Chores.tsx";
import type { Upload } from "./dropped.ts";
import { Results } from "./Results.tsx";
import { Tree } from "./Tree.tsx";

interface Props {
  footer: ReactNode;
  onChore(chore: Chore): void;
  onUpload(uploads: Upload[]): void;
}

export function Explorer({ footer, onChore, onUpload }: Props) {
  const [search, setSearch] = useState("");
  const create = () => onChore({ kind: "create", path: "" });
  const upload = () =>
    pickFiles({ multiple: true }, (files) =>
      onUpload(files.map((file) => ({ path: file.name, file }))),
    );
  return (
    <>
      <div className="toolbar">
        <SearchBox className="grow" label={t("search")} value={search} onChange={setSearch} />
        <ForEditors>
          <IconButton icon={FilePlus} label={t("file.create")} onClick={create} />
          <IconButton icon={UploadIcon} label={t("upload")} onClick={upload} />
        </ForEditors>
      </div>
      {search && <Results typed={search} />}
      <div className="column" hidden={!!search}>
        <Tree onChore={onChore} />
      </div>
      {footer}
    </>
  );
}
