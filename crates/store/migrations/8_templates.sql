CREATE TABLE templates (
    id TEXT PRIMARY KEY,
    owner_id TEXT NOT NULL REFERENCES owners (id),
    name TEXT,
    project_id TEXT, -- what it is a snapshot of, which it outlives
    volume_id TEXT, -- the copy of that project's volume
    spec TEXT NOT NULL, -- JSON
    created_at BIGINT NOT NULL,
    UNIQUE (owner_id, name)
);

-- Each copy of a volume is noted before it is made, so that a crash strands none.
CREATE TABLE volume_copies (
    id TEXT PRIMARY KEY
);
