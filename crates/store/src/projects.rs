//! Projects, each read together with its sandbox.

use std::collections::BTreeMap;

use jiff::Timestamp;
use sablon_protocol::{
    Code, Id, OrInternal, Result, Slug,
    api::{Job, Labels, ProjectKind, State},
    code::Saved,
};
use sqlx::{Row, SqliteConnection, query, sqlite::SqliteRow};

use crate::{
    SandboxRecord, Store,
    columns::{Columns, json},
    quotas::require_disk_quota,
    unless_taken,
    versions::insert_version,
};

#[derive(Debug, Clone)]
pub struct ProjectRecord {
    pub id: Id,
    pub name: String,
    pub kind: ProjectKind,
    pub starter: Option<Slug>,
    pub labels: Labels,
    pub created_at: Timestamp,
    pub idempotency: Option<Idempotency>,
    pub job: Option<Job>,
    pub sandbox: SandboxRecord,
}

/// What lets a repeated request find the project that it made the first time.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Idempotency {
    pub key: String,
    pub request_hash: String,
}

#[derive(Debug)]
pub struct ProjectQuery<'a> {
    pub state: Option<State>,
    pub label: Option<&'a str>,
    pub label_value: Option<&'a str>,
    /// Projects come in order of team and then of name, from after this team's of this name.
    pub after_team: &'a str,
    pub after_name: &'a str,
    pub limit: u32,
}

const AFTER_EVERY_ID: &str = "zzzzzzzzzzzzz";

macro_rules! select_projects {
    ($rest:literal) => {
        concat!(
            "SELECT s.*, p.id AS project_id, p.name, p.kind, p.starter, p.labels, p.created_at,
                    p.idempotency_key, p.request_hash, p.job
             FROM projects p JOIN sandboxes s ON s.id = p.sandbox_id ",
            $rest
        )
    };
}

impl ProjectRecord {
    fn from_row(row: SqliteRow) -> sqlx::Result<Self> {
        let key: Option<String> = row.try_get("idempotency_key")?;
        let idempotency = key.zip(row.try_get("request_hash")?);
        Ok(Self {
            id: row.word("project_id")?,
            name: row.try_get("name")?,
            kind: row.word("kind")?,
            starter: row.word("starter")?,
            labels: row.json("labels")?,
            created_at: row.time("created_at")?,
            idempotency: idempotency.map(|(key, request_hash)| Idempotency { key, request_hash }),
            job: row.json("job")?,
            sandbox: SandboxRecord::from_row(&row)?,
        })
    }

    async fn insert(&self, connection: &mut SqliteConnection) -> sqlx::Result<()> {
        self.sandbox.write(connection).await?;
        query(
            "INSERT INTO projects (id, owner_id, sandbox_id, name, name_key, kind, starter, labels,
                                   created_at, idempotency_key, request_hash)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
        )
        .bind(self.id.as_str())
        .bind(self.sandbox.owner.as_str())
        .bind(self.sandbox.id.as_str())
        .bind(&self.name)
        .bind(self.name.to_lowercase())
        .bind(self.kind.to_string())
        .bind(self.starter.as_ref().map(Slug::as_str))
        .bind(json(&self.labels))
        .bind(self.created_at.as_millisecond())
        .bind(self.idempotency.as_ref().map(|it| &it.key))
        .bind(self.idempotency.as_ref().map(|it| &it.request_hash))
        .execute(&mut *connection)
        .await?;
        for (name, value) in &self.labels {
            query("INSERT INTO project_labels (project_id, name, value) VALUES ($1, $2, $3)")
                .bind(self.id.as_str())
                .bind(name)
                .bind(value)
                .execute(&mut *connection)
                .await?;
        }
        if let Some(job) = &self.job {
            write_job(&self.id, job, connection).await?;
        }
        tell_ledger(&self.id, connection).await
    }
}

async fn write_job(project: &Id, job: &Job, connection: &mut SqliteConnection) -> sqlx::Result<()> {
    let update = query("UPDATE projects SET job = $2, has_unfinished_job = $3 WHERE id = $1");
    let update = update.bind(project.as_str()).bind(json(job));
    update.bind(i64::from(!job.state.has_ended())).execute(connection).await.map(drop)
}

async fn tell_ledger(project: &Id, connection: &mut SqliteConnection) -> sqlx::Result<()> {
    let copy = query(
        "INSERT INTO ledger_subjects (sandbox_id, owner_id, project_id, name, labels)
         SELECT sandbox_id, owner_id, id, name, labels FROM projects WHERE id = $1
         ON CONFLICT DO NOTHING",
    );
    copy.bind(project.as_str()).execute(&mut *connection).await?;
    let rename = query(
        "UPDATE ledger_subjects SET name = (SELECT name FROM projects WHERE id = $1)
         WHERE project_id = $1",
    );
    rename.bind(project.as_str()).execute(connection).await.map(drop)
}

pub fn no_project(id_or_name: &str) -> sablon_protocol::Error {
    Code::NotFound.because(format!("There is no project with the name or id {id_or_name:.80?}."))
}

pub fn name_taken(name: &str) -> sablon_protocol::Error {
    Code::AlreadyExists.because(format!("There is already a project named {name:?}."))
}

impl Store {
    pub async fn save_job(&self, project: &Id, job: &Job) -> Result<()> {
        let save = async { write_job(project, job, &mut *self.writer.acquire().await?).await };
        save.await.or_internal("saving a job")
    }

    pub async fn projects_with_unfinished_jobs(&self) -> Result<Vec<ProjectRecord>> {
        let all = query(select_projects!("WHERE p.has_unfinished_job = 1"));
        all.try_map(ProjectRecord::from_row)
            .fetch_all(&self.readers)
            .await
            .or_internal("listing jobs")
    }

    pub async fn add_project(&self, project: &ProjectRecord) -> Result<()> {
        self.add_project_with(project, &[]).await
    }

    /// For files that come with versions, the newest first.
    pub async fn add_project_with(
        &self,
        project: &ProjectRecord,
        versions: &[Saved],
    ) -> Result<()> {
        let add = async {
            let mut transaction = self.writer.begin().await?;
            project.insert(&mut transaction).await?;
            for saved in versions.iter().rev() {
                insert_version(&project.sandbox.id, saved, &mut transaction).await?;
            }
            Ok(transaction)
        };
        let mut transaction = unless_taken(add.await, || name_taken(&project.name))?;
        require_disk_quota(&project.sandbox.owner, &mut transaction).await?;
        transaction.commit().await.or_internal("adding a project")
    }

    pub async fn rename_project(&self, id: &Id, name: &str) -> Result<()> {
        let rename = async {
            let mut transaction = self.writer.begin().await?;
            query("UPDATE projects SET name = $2, name_key = $3 WHERE id = $1")
                .bind(id.as_str())
                .bind(name)
                .bind(name.to_lowercase())
                .execute(&mut *transaction)
                .await?;
            tell_ledger(id, &mut transaction).await?;
            transaction.commit().await
        };
        unless_taken(rename.await, || name_taken(name))
    }

    pub async fn project(&self, id: &Id) -> Result<Option<ProjectRecord>> {
        self.one_project(select_projects!("WHERE p.id = $1"), &[id.as_str()]).await
    }

    /// An id wins over a name that looks like one.
    pub async fn project_called(
        &self,
        owner: &Id,
        id_or_name: &str,
    ) -> Result<Option<ProjectRecord>> {
        let sql = select_projects!(
            "WHERE (p.owner_id = $1 AND p.id = $2) OR (p.owner_id = $1 AND p.name_key = $2)
             ORDER BY p.id = $2 DESC LIMIT 1"
        );
        self.one_project(sql, &[owner.as_str(), &id_or_name.to_lowercase()]).await
    }

    /// As [`Self::project_called`], where there has to be one.
    pub async fn project_named(&self, owner: &Id, id_or_name: &str) -> Result<ProjectRecord> {
        self.project_called(owner, id_or_name).await?.ok_or_else(|| no_project(id_or_name))
    }

    pub async fn projects_by_state(&self) -> Result<BTreeMap<String, u64>> {
        query(
            "SELECT s.state, COUNT(*) FROM projects p JOIN sandboxes s ON s.id = p.sandbox_id
             GROUP BY s.state",
        )
        .try_map(|row: SqliteRow| Ok((row.try_get(0)?, row.try_get::<i64, _>(1)?.unsigned_abs())))
        .fetch_all(&self.readers)
        .await
        .map(BTreeMap::from_iter)
        .or_internal("counting projects")
    }

    pub async fn project_made_with(&self, owner: &Id, key: &str) -> Result<Option<ProjectRecord>> {
        let sql = select_projects!("WHERE p.owner_id = $1 AND p.idempotency_key = $2");
        self.one_project(sql, &[owner.as_str(), key]).await
    }

    pub async fn projects(
        &self,
        owner: Option<&Id>,
        which: ProjectQuery<'_>,
    ) -> Result<Vec<ProjectRecord>> {
        query(select_projects!(
            "WHERE (p.owner_id, p.name_key) > ($7, $2) AND p.owner_id <= $1
               AND ($3 IS NULL OR s.state = $3)
               AND ($4 IS NULL OR EXISTS (
                   SELECT 1 FROM project_labels l
                   WHERE l.project_id = p.id AND l.name = $4 AND ($5 IS NULL OR l.value = $5)))
             ORDER BY p.owner_id, p.name_key LIMIT $6"
        ))
        .bind(owner.map_or(AFTER_EVERY_ID, Id::as_str))
        .bind(which.after_name.to_lowercase())
        .bind(which.state.map(|state| state.to_string()))
        .bind(which.label)
        .bind(which.label_value)
        .bind(i64::from(which.limit))
        .bind(owner.map_or(which.after_team, Id::as_str))
        .try_map(ProjectRecord::from_row)
        .fetch_all(&self.readers)
        .await
        .or_internal("listing projects")
    }

    pub async fn project_of_sandbox(&self, sandbox: &Id) -> Result<Option<ProjectRecord>> {
        self.one_project(select_projects!("WHERE p.sandbox_id = $1"), &[sandbox.as_str()]).await
    }

    /// The oldest first.
    pub async fn projects_of_kind(
        &self,
        owner: &Id,
        kind: ProjectKind,
    ) -> Result<Vec<ProjectRecord>> {
        query(select_projects!("WHERE p.owner_id = $1 AND p.kind = $2 ORDER BY p.created_at, p.id"))
            .bind(owner.as_str())
            .bind(kind.to_string())
            .try_map(ProjectRecord::from_row)
            .fetch_all(&self.readers)
            .await
            .or_internal("listing projects")
    }

    /// The ids of a project, its team and a key.
    pub async fn e2b_projects_with_keys(&self, only: Option<&Id>) -> Result<Vec<[Id; 3]>> {
        let sql = match only {
            Some(_) => "SELECT p.id, p.owner_id, k.id AS key_id FROM projects p JOIN secrets k ON k.team_id = p.owner_id
                        WHERE p.id = $1 AND p.kind = 'e2b' AND k.kind = 'e2b'",
            None => "SELECT p.id, p.owner_id, k.id AS key_id FROM projects p JOIN secrets k ON k.team_id = p.owner_id
                     WHERE $1 IS NULL AND p.kind = 'e2b' AND k.kind = 'e2b'",
        };
        query(sql)
            .bind(only.map(Id::as_str))
            .try_map(|row: SqliteRow| {
                Ok([row.word("id")?, row.word("owner_id")?, row.word("key_id")?])
            })
            .fetch_all(&self.readers)
            .await
            .or_internal("listing E2B sandboxes")
    }

    async fn one_project(&self, sql: &'static str, with: &[&str]) -> Result<Option<ProjectRecord>> {
        with.iter()
            .fold(query(sql), |query, value| query.bind(*value))
            .try_map(ProjectRecord::from_row)
            .fetch_optional(&self.readers)
            .await
            .or_internal("reading a project")
    }
}
