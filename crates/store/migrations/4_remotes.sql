-- The Git repository that a project is connected to.
CREATE TABLE remotes (
    project_id TEXT PRIMARY KEY REFERENCES projects (id) ON DELETE CASCADE,
    remote TEXT NOT NULL -- JSON, with its token or private key encrypted
);
