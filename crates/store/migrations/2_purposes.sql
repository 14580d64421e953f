-- What the sandbox ran for. A project has many besides its own: builds, releases, jobs.
ALTER TABLE ledger_subjects ADD COLUMN purpose TEXT NOT NULL DEFAULT 'sandbox';
CREATE INDEX ledger_subjects_by_project ON ledger_subjects (project_id);
