//! Reading, writing, editing, listing and searching files.

use std::{fmt::Write as _, future::ready, pin::pin};

use futures::{TryStreamExt, stream};
use sablon_projects::Project;
use sablon_protocol::{
    Code, Result,
    api::{EntryKind, Precondition, Search},
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Call,
    text::{LONGEST, Mask},
};

const LARGEST_FILE: u64 = 8 << 20;

/// Read a text file. Each line comes after its number and a tab.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Read {
    path: String,
    /// The line to begin at, counting from 1.
    first_line: Option<usize>,
}

impl Call for Read {
    const NAME: &str = "read_file";
    const IS_READ_ONLY: bool = true;

    async fn run(self, project: &Project) -> Result<String> {
        let (text, _) = read(project, &self.path).await?;
        let mut shown = String::new();
        for (line, number) in
            text.lines().zip(1..).skip(self.first_line.unwrap_or(1).saturating_sub(1))
        {
            if !shown.is_empty() && shown.len() + line.len() > LONGEST * 9 / 10 {
                return Ok(format!("{shown}[The file goes on: read it again from line {number}.]"));
            }
            _ = writeln!(shown, "{number}\t{line}");
        }
        Ok(if shown.is_empty() {
            format!("[The file has {} lines.]", text.lines().count())
        } else {
            shown
        })
    }
}

/// Write a whole file, making its folders. To change part of one, use edit_file.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Write {
    path: String,
    content: String,
}

impl Call for Write {
    const NAME: &str = "write_file";

    async fn run(self, project: &Project) -> Result<String> {
        write(project, &self.path, self.content, Precondition::None).await?;
        Ok(format!("Wrote {}.", self.path))
    }
}

/// Replace an exact piece of a file's text, which must be there once.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Edit {
    path: String,
    /// With its exact spaces, and without line numbers.
    old_text: String,
    new_text: String,
    /// Replace it wherever it is, however often.
    #[serde(default)]
    everywhere: bool,
}

impl Call for Edit {
    const NAME: &str = "edit_file";

    async fn run(self, project: &Project) -> Result<String> {
        let Self { path, mut old_text, mut new_text, everywhere } = self;
        let (text, version) = read(project, &path).await?;
        // `read_file` does not show which line ends a file has.
        if text.contains("\r\n") && !text.replace("\r\n", "").contains('\n') {
            [old_text, new_text] =
                [old_text, new_text].map(|it| it.replace("\r\n", "\n").replace('\n', "\r\n"));
        }
        let count = text.matches(&old_text).count();
        let flaw = match count {
            _ if old_text.is_empty() => "is empty".into(),
            0 => format!("is not in {path}. Read the file again"),
            2.. if !everywhere => {
                format!("is in {path} {count} times. Give more of it, or set `everywhere`")
            }
            _ if (text.len() + count * new_text.len()) as u64 > 2 * LARGEST_FILE => {
                format!("is in {path} so often that the file would become too large")
            }
            _ => {
                let edited = text.replace(&old_text, &new_text);
                write(project, &path, edited, Precondition::Version(vec![version])).await?;
                return Ok(format!(
                    "Replaced it in {count} place{}.",
                    if count == 1 { "" } else { "s" }
                ));
            }
        };
        Err(Code::InvalidRequest.because(format!("`old_text` {flaw}.")))
    }
}

/// List a folder. The names of folders end in a slash.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct List {
    /// The workspace by default.
    #[serde(default)]
    path: String,
}

impl Call for List {
    const NAME: &str = "list_files";
    const IS_READ_ONLY: bool = true;

    async fn run(self, project: &Project) -> Result<String> {
        let listing = project.sandbox.list_folder(relative(&self.path), String::new()).await?;
        let slash = |kind| if kind == EntryKind::Folder { "/" } else { "" };
        let names =
            listing.items.iter().map(|entry| format!("{}{}", entry.name, slash(entry.kind)));
        Ok(list(names, listing.truncated, "The folder is empty."))
    }
}

/// Search the text of files, except what .gitignore names.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Find {
    query: String,
    /// The folder or file to search; the workspace by default.
    #[serde(default)]
    path: String,
    /// Read the query as a regular expression.
    #[serde(default)]
    regex: bool,
    /// Only files that match, such as *.tsx.
    glob: Option<String>,
}

impl Call for Find {
    const NAME: &str = "search_files";
    const IS_READ_ONLY: bool = true;

    async fn run(self, project: &Project) -> Result<String> {
        let Self { query, path, regex, glob } = self;
        let search = Search { query, path: relative(&path), regex, glob, ..Search::default() };
        let found = project.sandbox.search(search).await?;
        let mask = Mask::of(project);
        // Only a long line is cut.
        let shown =
            |text: &str| if text.len() > 200 { mask.over_excerpt(text) } else { text.into() };
        let lines =
            found.items.iter().map(|it| format!("{}:{}:{}", it.path, it.line, shown(&it.text)));
        Ok(list(lines, found.truncated, "Nothing matches."))
    }
}

fn list(lines: impl Iterator<Item = String>, is_cut: bool, if_empty: &str) -> String {
    let lines: Vec<_> = lines.chain(is_cut.then(|| "[There are more.]".into())).collect();
    if lines.is_empty() { if_empty.into() } else { lines.join("\n") }
}

/// Models write both `src/a.ts` and `/workspace/src/a.ts`.
fn relative(path: &str) -> String {
    let inside =
        path.strip_prefix("/workspace").filter(|rest| rest.is_empty() || rest.starts_with('/'));
    inside.map_or(path, |rest| rest.trim_start_matches('/')).into()
}

/// With its version.
async fn read(project: &Project, path: &str) -> Result<(String, String)> {
    let (bytes, version) = read_bytes(project, path).await?;
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let not_text = || Code::InvalidRequest.because(format!("{path} is not UTF-8 text."));
    Ok((text.ok_or_else(not_text)?, version))
}

/// For prose that is never written back, and may have been saved by any editor.
pub(crate) async fn read_loosely(project: &Project, path: &str) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&read_bytes(project, path).await?.0).0.into_owned())
}

async fn read_bytes(project: &Project, path: &str) -> Result<(Vec<u8>, String)> {
    let (entry, body) = project.sandbox.read_file(relative(path)).await?;
    let (mut body, mut bytes) = (pin!(body), Vec::new());
    while let Some(chunk) = body.try_next().await? {
        bytes.extend(chunk);
        if entry.size.max(bytes.len() as u64) > LARGEST_FILE {
            return Err(
                Code::TooLarge.because(format!("{path} is over 8 MB. Use a command on it."))
            );
        }
    }
    Ok((bytes, entry.version))
}

async fn write(project: &Project, path: &str, text: String, only_if: Precondition) -> Result<()> {
    let (size, body) = (text.len() as u64, stream::once(ready(Ok(text.into()))));
    project.sandbox.console().outdate();
    project.sandbox.write_file(relative(path), only_if, size, body).await.map(drop)
}
