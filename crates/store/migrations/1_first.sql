-- Times are milliseconds since 1970. Types are those that SQLite and PostgreSQL share.

CREATE TABLE owners (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

-- Sign-in links and sessions. Only a hash of each secret is kept.
CREATE TABLE credentials (
    hash TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    owner_id TEXT NOT NULL REFERENCES owners (id) ON DELETE CASCADE,
    expires_at BIGINT NOT NULL
);

CREATE TABLE sandboxes (
    id TEXT PRIMARY KEY,
    owner_id TEXT NOT NULL REFERENCES owners (id),
    machine TEXT NOT NULL,
    generation BIGINT NOT NULL, -- counts its containers
    revision BIGINT NOT NULL, -- counts its changes of status
    changed_at BIGINT NOT NULL,
    state TEXT NOT NULL,
    operation TEXT, -- JSON
    failure TEXT, -- JSON
    files TEXT NOT NULL, -- JSON
    spec TEXT NOT NULL -- JSON
);

CREATE TABLE sandbox_history (
    sandbox_id TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
    revision BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    state TEXT NOT NULL,
    operation TEXT,
    failure TEXT,
    PRIMARY KEY (sandbox_id, revision)
);

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    owner_id TEXT NOT NULL REFERENCES owners (id),
    sandbox_id TEXT NOT NULL UNIQUE REFERENCES sandboxes (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL, -- the name in lower case
    kind TEXT NOT NULL,
    starter TEXT,
    labels TEXT NOT NULL, -- JSON
    created_at BIGINT NOT NULL,
    idempotency_key TEXT,
    request_hash TEXT,
    UNIQUE (owner_id, name_key),
    UNIQUE (owner_id, idempotency_key)
);

-- The labels again, for filtering.
CREATE TABLE project_labels (
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (project_id, name)
);

CREATE TABLE platform (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
);
