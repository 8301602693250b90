-- +goose Up

CREATE TABLE documents (
    repo_id     INTEGER NOT NULL REFERENCES repos,
    location    TEXT NOT NULL,
    path        TEXT NOT NULL,
    is_primary  INTEGER NOT NULL,
    hash        TEXT NOT NULL,
    changed_at  INTEGER,
    verified_at INTEGER,
    PRIMARY KEY (repo_id, location)
) STRICT, WITHOUT ROWID;

-- A chunk keeps its row when its text leaves the documents, and so its number.
CREATE TABLE chunks (
    repo_id       INTEGER NOT NULL,
    type          TEXT NOT NULL,
    number        INTEGER NOT NULL,
    text_key      TEXT NOT NULL,
    only_location TEXT NOT NULL,
    words         INTEGER NOT NULL,
    sentences     INTEGER NOT NULL,
    PRIMARY KEY (repo_id, number),
    UNIQUE (repo_id, text_key, only_location),
    FOREIGN KEY (repo_id, type, number) REFERENCES items
) STRICT, WITHOUT ROWID;

CREATE TABLE chunk_origins (
    repo_id     INTEGER NOT NULL,
    location    TEXT NOT NULL,
    start_line  INTEGER NOT NULL,
    end_line    INTEGER NOT NULL,
    number      INTEGER NOT NULL,
    heading     TEXT NOT NULL,
    lead_lines  TEXT NOT NULL,
    ingested_at INTEGER,
    PRIMARY KEY (repo_id, number, location, start_line),
    FOREIGN KEY (repo_id, location) REFERENCES documents,
    FOREIGN KEY (repo_id, number) REFERENCES chunks
) STRICT, WITHOUT ROWID;
CREATE INDEX chunk_origins_document ON chunk_origins (repo_id, location);

-- Contradictions follow from verdicts. Only what people rule on them is stored.
CREATE TABLE resolutions (
    repo_id     INTEGER NOT NULL REFERENCES repos,
    seq         INTEGER NOT NULL,
    type        TEXT NOT NULL,
    conflict    TEXT NOT NULL,
    description TEXT NOT NULL,
    number      INTEGER NOT NULL,
    target      INTEGER NOT NULL,
    ruling      TEXT NOT NULL,
    kept        INTEGER NOT NULL,
    note        TEXT NOT NULL,
    resolved_by TEXT NOT NULL,
    resolved_at INTEGER,
    PRIMARY KEY (repo_id, seq),
    FOREIGN KEY (repo_id, type, number) REFERENCES items,
    FOREIGN KEY (repo_id, type, target) REFERENCES items
) STRICT, WITHOUT ROWID;
