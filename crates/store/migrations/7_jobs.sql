ALTER TABLE projects ADD COLUMN job TEXT; -- JSON, for a project of the DevOps agent
ALTER TABLE projects ADD COLUMN has_unfinished_job BIGINT NOT NULL DEFAULT 0;
