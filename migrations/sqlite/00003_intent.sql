-- +goose Up

-- Each item's latest card. It is stale once the item's content hash, head commit
-- or base branch is no longer the one here.
CREATE TABLE intent_cards (
    repo_id                  INTEGER NOT NULL,
    type                     TEXT NOT NULL,
    number                   INTEGER NOT NULL,
    failed                   INTEGER NOT NULL,
    extractor_provider       TEXT NOT NULL,
    extractor_model          TEXT NOT NULL,
    prompt_version           INTEGER NOT NULL,
    schema_version           TEXT NOT NULL,
    embedding_render_version INTEGER NOT NULL,
    source_content_hash      TEXT NOT NULL,
    source_head_commit       TEXT NOT NULL,
    source_base_branch       TEXT NOT NULL,
    card_hash                TEXT NOT NULL,
    insufficient_context     INTEGER NOT NULL,
    thin                     INTEGER NOT NULL,
    diff_read                INTEGER NOT NULL,
    patch_id                 TEXT NOT NULL,
    error_class              TEXT NOT NULL,
    error_message            TEXT NOT NULL,
    made_at                  INTEGER,
    changed_files            TEXT,
    card_text_for_embedding  TEXT NOT NULL,
    card_json                TEXT CHECK ((card_json IS NULL) = failed),
    PRIMARY KEY (repo_id, type, number),
    FOREIGN KEY (repo_id, type, number) REFERENCES items
) STRICT;

-- A model saves cards one at a time, and each reopens the sets that hold its item.
CREATE INDEX candidate_set_members_intent ON candidate_set_members (repo_id, type, candidate) WHERE source = 'intent';

CREATE TABLE judge_audits (
    id         TEXT PRIMARY KEY,
    repo_id    INTEGER NOT NULL REFERENCES repos,
    type       TEXT NOT NULL,
    source     TEXT NOT NULL,
    seq        INTEGER NOT NULL,
    cheap      TEXT NOT NULL,
    strong     TEXT NOT NULL,
    seed       INTEGER NOT NULL,
    min_edge   REAL NOT NULL,
    sets       INTEGER NOT NULL,
    unanswered INTEGER NOT NULL,
    created_at INTEGER,
    UNIQUE (repo_id, type, source, seq)
) STRICT;

CREATE TABLE judge_audit_pairs (
    audit_id          TEXT NOT NULL REFERENCES judge_audits,
    number            INTEGER NOT NULL,
    target            INTEGER NOT NULL,
    cheap_relation    TEXT NOT NULL,
    cheap_confidence  REAL NOT NULL,
    cheap_reason      TEXT NOT NULL,
    strong_relation   TEXT NOT NULL,
    strong_confidence REAL NOT NULL,
    strong_reason     TEXT NOT NULL,
    PRIMARY KEY (audit_id, number, target)
) STRICT, WITHOUT ROWID;
