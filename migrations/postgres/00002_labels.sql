-- +goose Up
-- For this transaction only.
SELECT set_config('search_path', 'dupcanon', true);

CREATE TABLE samples (
    id             TEXT PRIMARY KEY,
    repo_id        BIGINT NOT NULL REFERENCES repos,
    type           TEXT NOT NULL,
    seq            BIGINT NOT NULL,
    source         TEXT NOT NULL,
    retrieval      TEXT NOT NULL,
    embedder       TEXT NOT NULL,
    provider       TEXT NOT NULL,
    model          TEXT NOT NULL,
    prompt_version BIGINT NOT NULL,
    min_edge       DOUBLE PRECISION NOT NULL,
    min_gap        DOUBLE PRECISION NOT NULL,
    min_close      DOUBLE PRECISION NOT NULL,
    seed           BIGINT NOT NULL,
    proposed       BIGINT NOT NULL,
    drawn_by       TEXT NOT NULL,
    drawn_at       TIMESTAMPTZ,
    UNIQUE (repo_id, type, seq)
);

CREATE TABLE sample_pairs (
    sample_id   TEXT NOT NULL REFERENCES samples,
    number      BIGINT NOT NULL,
    target      BIGINT NOT NULL CHECK (target <> number),
    place       BIGINT NOT NULL,
    item_hash   TEXT NOT NULL,
    target_hash TEXT NOT NULL,
    role        TEXT NOT NULL,
    confidence  DOUBLE PRECISION NOT NULL,
    cosine_lead DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (sample_id, number, target)
);

-- A label that is taken back stays on record, as withdrawn.
CREATE TABLE labels (
    repo_id     BIGINT NOT NULL REFERENCES repos,
    seq         BIGINT NOT NULL,
    type        TEXT NOT NULL,
    sample_id   TEXT NOT NULL,
    number      BIGINT NOT NULL,
    target      BIGINT NOT NULL,
    item_hash   TEXT NOT NULL,
    target_hash TEXT NOT NULL,
    answer      TEXT NOT NULL,
    note        TEXT NOT NULL,
    labelled_by TEXT NOT NULL,
    labelled_at TIMESTAMPTZ,
    withdrawn   BOOLEAN NOT NULL,
    PRIMARY KEY (repo_id, seq),
    FOREIGN KEY (sample_id, number, target) REFERENCES sample_pairs
);
