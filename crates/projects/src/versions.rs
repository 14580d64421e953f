//! Saving a project's code, and going back to it.

use sablon_protocol::{
    Id, Result,
    api::{Restored, Version, VersionKind},
};

use crate::Project;

const MAX_LABEL_CHARS: usize = 200;

impl Project {
    /// If no file has changed since the current version, this gives that one and makes no other.
    pub async fn save_version(&self, kind: VersionKind, label: &str) -> Result<Version> {
        self.sandbox.save_version(kind, one_line(label)).await
    }

    /// Saves the present first, so that it can be undone in the same way.
    pub async fn restore_version(&self, id: &Id) -> Result<Restored> {
        self.sandbox.restore_version(id.clone()).await
    }
}

/// A label may be a whole message to the assistant.
pub(crate) fn one_line(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    let line = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
    match line.chars().count() > MAX_LABEL_CHARS {
        true => line.chars().take(MAX_LABEL_CHARS - 1).chain(['…']).collect(),
        false => line,
    }
}
