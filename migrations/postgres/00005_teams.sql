-- +goose Up
-- For this transaction only.
SELECT set_config('search_path', 'dupcanon', true);

-- What a team has agreed on for a repository.
CREATE TABLE team_rules (
    repo_id    BIGINT PRIMARY KEY REFERENCES repos ON DELETE CASCADE,
    two_people BOOLEAN NOT NULL,
    set_by     TEXT NOT NULL,
    set_at     TIMESTAMPTZ
);

-- The runs and workers on the job queue. A worker has models; a run has calls left.
CREATE TABLE queue_members (
    id         TEXT PRIMARY KEY,
    models     JSONB,
    servers    JSONB,
    calls_left BIGINT NOT NULL,
    seen_at    TIMESTAMPTZ
);
