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
    state TEXT NOT NULL,
    needs_owner BIGINT NOT NULL, -- 1 if it has a container, a transition or an idle clock
    active_at BIGINT NOT NULL, -- when the idle clocks started
    latest TEXT NOT NULL, -- JSON: its last revision
    storage TEXT NOT NULL, -- JSON
    spec TEXT NOT NULL -- JSON
);

CREATE TABLE sandbox_history (
    sandbox_id TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    revision TEXT NOT NULL, -- JSON
    PRIMARY KEY (sandbox_id, number)
);

-- The ledger: one row for each stay in `running`. It outlives its sandbox.
CREATE TABLE intervals (
    sandbox_id TEXT NOT NULL,
    revision BIGINT NOT NULL, -- the one that began it
    started_at BIGINT NOT NULL,
    started_tick BIGINT NOT NULL, -- on the machine's monotonic clock, which durations come from
    duration BIGINT NOT NULL, -- while it is open, up to the last heartbeat
    is_open BIGINT NOT NULL,
    millicpus BIGINT NOT NULL,
    memory_mb BIGINT NOT NULL,
    disk_mb BIGINT NOT NULL,
    PRIMARY KEY (sandbox_id, revision)
);
CREATE UNIQUE INDEX open_intervals ON intervals (sandbox_id) WHERE is_open = 1;

-- What the ledger calls a sandbox, even once its project is removed.
CREATE TABLE ledger_subjects (
    sandbox_id TEXT PRIMARY KEY,
    owner_id TEXT NOT NULL REFERENCES owners (id),
    project_id TEXT NOT NULL,
    name TEXT NOT NULL,
    labels TEXT NOT NULL -- JSON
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

-- A link's secret is not stored: it is signed anew from the row.
CREATE TABLE shares (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    port BIGINT NOT NULL,
    is_public BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);
CREATE INDEX shares_by_project ON shares (project_id);

CREATE TABLE platform (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
);
