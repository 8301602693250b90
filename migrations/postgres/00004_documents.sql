-- +goose Up
-- For this transaction only.
SELECT set_config('search_path', 'dupcanon', true);

CREATE TABLE documents (
    repo_id     BIGINT NOT NULL REFERENCES repos,
    location    TEXT NOT NULL,
    path        TEXT NOT NULL,
    is_primary  BOOLEAN NOT NULL,
    hash        TEXT NOT NULL,
    changed_at  TIMESTAMPTZ,
    verified_at TIMESTAMPTZ,
    PRIMARY KEY (repo_id, location)
);

-- A chunk keeps its row when its text leaves the documents, and so its number.
CREATE TABLE chunks (
    repo_id       BIGINT NOT NULL,
    type          TEXT NOT NULL,
    number        BIGINT NOT NULL,
    text_key      TEXT NOT NULL,
    only_location TEXT NOT NULL,
    words         BIGINT NOT NULL,
    sentences     BIGINT NOT NULL,
    PRIMARY KEY (repo_id, number),
    UNIQUE (repo_id, text_key, only_location),
    FOREIGN KEY (repo_id, type, number) REFERENCES items
);

CREATE TABLE chunk_origins (
    repo_id     BIGINT NOT NULL,
    location    TEXT NOT NULL,
    start_line  BIGINT NOT NULL,
    end_line    BIGINT NOT NULL,
    number      BIGINT NOT NULL,
    heading     TEXT NOT NULL,
    lead_lines  TEXT NOT NULL,
    ingested_at TIMESTAMPTZ,
    PRIMARY KEY (repo_id, number, location, start_line),
    FOREIGN KEY (repo_id, location) REFERENCES documents,
    FOREIGN KEY (repo_id, number) REFERENCES chunks
);
CREATE INDEX chunk_origins_document ON chunk_origins (repo_id, location);

-- Contradictions follow from verdicts. Only what people rule on them is stored.
CREATE TABLE resolutions (
    repo_id     BIGINT NOT NULL REFERENCES repos,
    seq         BIGINT NOT NULL,
    type        TEXT NOT NULL,
    conflict    TEXT NOT NULL,
    description TEXT NOT NULL,
    number      BIGINT NOT NULL,
    target      BIGINT NOT NULL,
    ruling      TEXT NOT NULL,
    kept        BIGINT NOT NULL,
    note        TEXT NOT NULL,
    resolved_by TEXT NOT NULL,
    resolved_at TIMESTAMPTZ,
    PRIMARY KEY (repo_id, seq),
    FOREIGN KEY (repo_id, type, number) REFERENCES items,
    FOREIGN KEY (repo_id, type, target) REFERENCES items
);
