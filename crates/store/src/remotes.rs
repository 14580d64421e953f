//! The Git repository that each project is connected to.

use sablon_lifecycle::Sealed;
use sablon_protocol::{Id, OrInternal, Result};
use serde::{Deserialize, Serialize};
use sqlx::{query, sqlite::SqliteRow};

use crate::{
    Store,
    columns::{Columns, json},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RemoteRecord {
    /// With no credentials in it.
    pub url: String,
    pub access: GitAccess,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GitAccess {
    Public,
    Token { username: Sealed, token: Sealed },
    Key { private: Sealed, public: String, known_host: Option<String> },
}

impl Store {
    pub async fn remote(&self, project: &Id) -> Result<Option<RemoteRecord>> {
        query("SELECT remote FROM remotes WHERE project_id = $1")
            .bind(project.as_str())
            .try_map(|row: SqliteRow| row.json("remote"))
            .fetch_optional(&self.readers)
            .await
            .or_internal("reading a remote")
    }

    pub async fn set_remote(&self, project: &Id, remote: &RemoteRecord) -> Result<()> {
        let set = query(
            "INSERT INTO remotes VALUES ($1, $2) ON CONFLICT (project_id) DO UPDATE SET remote = $2",
        );
        let set = set.bind(project.as_str()).bind(json(remote)).execute(&self.writer).await;
        set.map(drop).or_internal("saving a remote")
    }

    /// Unless it has been replaced or removed since it was `before`.
    pub async fn amend_remote(
        &self,
        project: &Id,
        before: &RemoteRecord,
        after: &RemoteRecord,
    ) -> Result<()> {
        let amend = query("UPDATE remotes SET remote = $3 WHERE project_id = $1 AND remote = $2");
        let amend = amend.bind(project.as_str()).bind(json(before)).bind(json(after));
        amend.execute(&self.writer).await.map(drop).or_internal("amending a remote")
    }

    pub async fn remove_remote(&self, project: &Id) -> Result<()> {
        let remove = query("DELETE FROM remotes WHERE project_id = $1").bind(project.as_str());
        remove.execute(&self.writer).await.map(drop).or_internal("removing a remote")
    }
}
