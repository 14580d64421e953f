CREATE TABLE turns (
    project_id TEXT NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    is_running BIGINT NOT NULL,
    status TEXT NOT NULL, -- JSON
    PRIMARY KEY (project_id, number)
);
CREATE UNIQUE INDEX running_turns ON turns (project_id) WHERE is_running = 1;

CREATE TABLE turn_steps (
    project_id TEXT NOT NULL,
    turn BIGINT NOT NULL,
    position BIGINT NOT NULL,
    step TEXT NOT NULL, -- JSON
    PRIMARY KEY (project_id, turn, position),
    FOREIGN KEY (project_id, turn) REFERENCES turns (project_id, number) ON DELETE CASCADE
);

CREATE TABLE turn_images (
    project_id TEXT NOT NULL,
    turn BIGINT NOT NULL,
    position BIGINT NOT NULL,
    media_type TEXT NOT NULL,
    base64 TEXT NOT NULL,
    PRIMARY KEY (project_id, turn, position),
    FOREIGN KEY (project_id, turn) REFERENCES turns (project_id, number) ON DELETE CASCADE
);

-- One row for each reply of a model. Like the ledger, it outlives its conversation and its sandbox.
CREATE TABLE tokens (
    sandbox_id TEXT NOT NULL,
    spent_at BIGINT NOT NULL,
    model TEXT NOT NULL,
    input BIGINT NOT NULL,
    cached BIGINT NOT NULL,
    output BIGINT NOT NULL
);
CREATE INDEX tokens_by_sandbox ON tokens (sandbox_id, spent_at);
