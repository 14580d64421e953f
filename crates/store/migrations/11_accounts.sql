-- Whatever has an `owner_id` belongs to a team.
ALTER TABLE owners RENAME TO teams;
ALTER TABLE teams ADD COLUMN quota TEXT NOT NULL DEFAULT '{}'; -- JSON
-- A removed team keeps its row, for the ledger, and gives up its name.
ALTER TABLE teams ADD COLUMN is_removed BIGINT NOT NULL DEFAULT 0;
CREATE UNIQUE INDEX team_names ON teams (lower(name));
CREATE INDEX ledger_subjects_by_team ON ledger_subjects (owner_id);

CREATE TABLE users (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    email TEXT UNIQUE, -- in lower case
    password_hash TEXT,
    oidc_subject TEXT UNIQUE, -- the issuer, a space, and the subject
    invited_by TEXT, -- whose word there is for the email address
    is_operator BIGINT NOT NULL,
    is_admin BIGINT NOT NULL, -- the one that the admin token stands for, whose team has the same id
    created_at BIGINT NOT NULL
);
INSERT INTO users (id, name, is_operator, is_admin, created_at) SELECT id, name, 1, 1, 0 FROM teams;

CREATE TABLE members (
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    team_id TEXT NOT NULL REFERENCES teams (id),
    role TEXT NOT NULL,
    joined_at BIGINT NOT NULL,
    PRIMARY KEY (user_id, team_id)
);
CREATE INDEX members_by_team ON members (team_id);
INSERT INTO members SELECT id, id, 'owner', 0 FROM teams;

-- Time in setup and install commands, which is not billed, and counts against a quota of hours.
CREATE TABLE setup_time (
    team_id TEXT NOT NULL REFERENCES teams (id),
    month BIGINT NOT NULL, -- when it began
    duration BIGINT NOT NULL,
    PRIMARY KEY (team_id, month)
);

CREATE TABLE invitations (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    team_id TEXT NOT NULL REFERENCES teams (id),
    inviter_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    email TEXT NOT NULL,
    role TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    UNIQUE (email, team_id)
);

-- Sign-in links, sessions and tokens. Only a hash of each secret is kept.
CREATE TABLE secrets (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    -- Only a token has the rest.
    name TEXT,
    team_id TEXT REFERENCES teams (id),
    role TEXT,
    project_id TEXT REFERENCES projects (id) ON DELETE CASCADE,
    parent_id TEXT REFERENCES secrets (id) ON DELETE CASCADE
);
CREATE INDEX secrets_by_team ON secrets (team_id);
CREATE INDEX secrets_by_user ON secrets (user_id);
CREATE INDEX secrets_by_project ON secrets (project_id);
CREATE INDEX secrets_by_parent ON secrets (parent_id);
CREATE INDEX secrets_by_expiry ON secrets (expires_at);
INSERT INTO secrets (id, hash, kind, user_id, created_at, expires_at)
SELECT substr(hash, 1, 12), hash, kind, owner_id, 0, expires_at FROM credentials;
INSERT INTO secrets (id, hash, kind, user_id, created_at, name, team_id, role)
SELECT id, hash, kind, owner_id, created_at, name, owner_id, 'editor' FROM api_keys;
DROP TABLE credentials;
DROP TABLE api_keys;

-- It outlives all that it names.
CREATE TABLE audit (
    at BIGINT NOT NULL,
    id TEXT NOT NULL,
    team_id TEXT,
    entry TEXT NOT NULL, -- JSON
    PRIMARY KEY (at, id)
);
CREATE INDEX audit_by_team ON audit (team_id, at, id);

CREATE TABLE webhooks (
    id TEXT PRIMARY KEY,
    team_id TEXT REFERENCES teams (id), -- with none, it is for every team
    url TEXT NOT NULL,
    wants_state BIGINT NOT NULL,
    wants_usage BIGINT NOT NULL,
    is_trusted BIGINT NOT NULL, -- an operator made it, so it may be at a private address
    created_at BIGINT NOT NULL
);
CREATE INDEX webhooks_by_team ON webhooks (team_id);

-- An event is entered in the transaction that makes it true.
CREATE TABLE deliveries (
    webhook_id TEXT NOT NULL REFERENCES webhooks (id) ON DELETE CASCADE,
    event_id TEXT NOT NULL,
    body TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    attempts BIGINT NOT NULL,
    due_at BIGINT, -- null once it has been delivered, or given up
    error TEXT,
    PRIMARY KEY (webhook_id, event_id)
);
CREATE INDEX due_deliveries ON deliveries (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_by_age ON deliveries (webhook_id, created_at);
