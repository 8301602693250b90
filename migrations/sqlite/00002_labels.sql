-- +goose Up

CREATE TABLE samples (
    id             TEXT PRIMARY KEY,
    repo_id        INTEGER NOT NULL REFERENCES repos,
    type           TEXT NOT NULL,
    seq            INTEGER NOT NULL,
    source         TEXT NOT NULL,
    retrieval      TEXT NOT NULL,
    embedder       TEXT NOT NULL,
    provider       TEXT NOT NULL,
    model          TEXT NOT NULL,
    prompt_version INTEGER NOT NULL,
    min_edge       REAL NOT NULL,
    min_gap        REAL NOT NULL,
    min_close      REAL NOT NULL,
    seed           INTEGER NOT NULL,
    proposed       INTEGER NOT NULL,
    drawn_by       TEXT NOT NULL,
    drawn_at       INTEGER,
    UNIQUE (repo_id, type, seq)
) STRICT;

CREATE TABLE sample_pairs (
    sample_id   TEXT NOT NULL REFERENCES samples,
    number      INTEGER NOT NULL,
    target      INTEGER NOT NULL CHECK (target <> number),
    place       INTEGER NOT NULL,
    item_hash   TEXT NOT NULL,
    target_hash TEXT NOT NULL,
    role        TEXT NOT NULL,
    confidence  REAL NOT NULL,
    cosine_lead REAL NOT NULL,
    PRIMARY KEY (sample_id, number, target)
) STRICT, WITHOUT ROWID;

-- A label that is taken back stays on record, as withdrawn.
CREATE TABLE labels (
    repo_id     INTEGER NOT NULL REFERENCES repos,
    seq         INTEGER NOT NULL,
    type        TEXT NOT NULL,
    sample_id   TEXT NOT NULL,
    number      INTEGER NOT NULL,
    target      INTEGER NOT NULL,
    item_hash   TEXT NOT NULL,
    target_hash TEXT NOT NULL,
    answer      TEXT NOT NULL,
    note        TEXT NOT NULL,
    labelled_by TEXT NOT NULL,
    labelled_at INTEGER,
    withdrawn   INTEGER NOT NULL,
    PRIMARY KEY (repo_id, seq),
    FOREIGN KEY (sample_id, number, target) REFERENCES sample_pairs
) STRICT, WITHOUT ROWID;
