-- +goose Up
-- What a team has agreed on for a repository.
CREATE TABLE team_rules (
    repo_id    INTEGER PRIMARY KEY REFERENCES repos ON DELETE CASCADE,
    two_people INTEGER NOT NULL,
    set_by     TEXT NOT NULL,
    set_at     INTEGER
) STRICT;

-- Only Postgres has a job queue. The table is here to keep the two schemas alike.
CREATE TABLE queue_members (
    id         TEXT PRIMARY KEY,
    models     TEXT,
    servers    TEXT,
    calls_left INTEGER NOT NULL,
    seen_at    INTEGER
) STRICT;
