import { Download, FileQuestion, FileX } from "lucide-react";
import { size } from "../i18n/format.ts";
import { t } from "../i18n/index.ts";
import { explain } from "../i18n/server.ts";
import { isReady, useProject } from "../project/context.ts";
import { NotReady } from "../project/NotReady.tsx";
import { Button } from "../ui/Button.tsx";
import { Empty, Notice } from "../ui/Notice.tsx";
import type { Content } from "./content.ts";
import { useDesk } from "./desk.ts";
import { Editor } from "./Editor.tsx";
import { useEditing } from "./editing.ts";
import { fileUrl } from "./files.ts";
import { extensionOf, nameOf } from "./paths.ts";

export function FileView({ path }: { path: string }) {
  const { current, target } = useDesk();
  const file = useEditing(path);
  const conflict = file.content?.kind === "missing" ? "conflict.removed" : "conflict.changed";
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: a shortcut for the button that it holds
    <div
      className="column file"
      hidden={path !== current}
      onKeyDown={(event) => {
        if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        file.save();
      }}
    >
      {file.isInConflict && (
        <Notice
          tone="bad"
          title={t(conflict)}
          actions={
            <>
              <Button onClick={file.discard}>{t("conflict.discard")}</Button>
              <Button onClick={file.overwrite}>{t("conflict.overwrite")}</Button>
            </>
          }
        >
          {t("conflict.text")}
        </Notice>
      )}
      {file.text === null ? (
        <NotText path={path} content={file.content} error={file.error} />
      ) : (
        <Editor
          path={path}
          text={file.text}
          isReadOnly={file.isReadOnly}
          target={target?.path === path ? target : undefined}
          onEdit={file.edit}
        />
      )}
      {file.text && extensionOf(path) === "svg" && (
        <Picture path={path} url={`data:image/svg+xml,${encodeURIComponent(file.text)}`} />
      )}
      <div className="row status">
        <span className="muted clip grow">{path}</span>
        {file.content && "size" in file.content && (
          <span className="muted">{size(file.content.size)}</span>
        )}
        {file.content?.kind === "text" && !file.isDirty && (
          <span className="muted">{t(file.isReadOnly ? "viewOnly" : "saved")}</span>
        )}
        {file.isDirty && !file.isInConflict && (
          <Button look="primary" busy={file.isSaving} onClick={file.save}>
            {t("save")}
          </Button>
        )}
      </div>
    </div>
  );
}

function NotText({ path, content, error }: { path: string; content?: Content; error: unknown }) {
  const { id, sandbox } = useProject();
  switch (content?.kind) {
    case "image":
      return <Picture path={path} url={content.url} />;
    case "missing":
      return <Empty icon={FileX} title={t("file.missing")} />;
    case "binary":
    case "large":
      return (
        <Empty icon={FileQuestion} title={t(`file.${content.kind}`)}>
          <a className="button" href={fileUrl(id, path)} download={nameOf(path)}>
            <Download />
            {t("download")}
          </a>
        </Empty>
      );
    default:
      if (!isReady(sandbox)) return <NotReady />;
      return error ? <Empty icon={FileX} title={explain(error)} /> : <div className="column" />;
  }
}

function Picture({ path, url }: { path: string; url: string }) {
  return (
    <div className="picture">
      <img src={url} alt={nameOf(path)} />
    </div>
  );
}
