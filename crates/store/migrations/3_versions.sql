-- The list of a sandbox's versions. Their files are on its volume, or in its archive.
CREATE TABLE versions (
    sandbox_id TEXT NOT NULL REFERENCES sandboxes (id) ON DELETE CASCADE,
    id TEXT NOT NULL,
    number BIGINT NOT NULL, -- in the order in which they were saved
    parent_id TEXT,
    is_current BIGINT NOT NULL,
    saved TEXT NOT NULL, -- JSON
    PRIMARY KEY (sandbox_id, id)
);
