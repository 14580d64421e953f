-- Any app may ask for a name, so that asking first keeps nobody out. Only one has it.
CREATE TABLE domains (
    app_id TEXT NOT NULL REFERENCES apps (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    is_verified BIGINT NOT NULL,
    asked_at BIGINT NOT NULL,
    PRIMARY KEY (app_id, name)
);

CREATE UNIQUE INDEX verified_domains ON domains (name) WHERE is_verified = 1;

CREATE TABLE certificates (
    authority TEXT NOT NULL,
    name TEXT NOT NULL,
    record TEXT NOT NULL, -- JSON, with the key encrypted
    PRIMARY KEY (authority, name)
);
