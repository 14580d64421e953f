CREATE TABLE apps (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    subdomain TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL, -- JSON
    UNIQUE (project_id, name)
);

CREATE TABLE releases (
    app_id TEXT NOT NULL REFERENCES apps (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    record TEXT NOT NULL, -- JSON
    PRIMARY KEY (app_id, number)
);
