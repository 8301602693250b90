-- +goose Up
-- For this transaction only.
SELECT set_config('search_path', 'dupcanon', true);

-- Each item's latest card. It is stale once the item's content hash, head commit
-- or base branch is no longer the one here.
CREATE TABLE intent_cards (
    repo_id                  BIGINT NOT NULL,
    type                     TEXT NOT NULL,
    number                   BIGINT NOT NULL,
    failed                   BOOLEAN NOT NULL,
    extractor_provider       TEXT NOT NULL,
    extractor_model          TEXT NOT NULL,
    prompt_version           BIGINT NOT NULL,
    schema_version           TEXT NOT NULL,
    embedding_render_version BIGINT NOT NULL,
    source_content_hash      TEXT NOT NULL,
    source_head_commit       TEXT NOT NULL,
    source_base_branch       TEXT NOT NULL,
    card_hash                TEXT NOT NULL,
    insufficient_context     BOOLEAN NOT NULL,
    thin                     BOOLEAN NOT NULL,
    diff_read                BOOLEAN NOT NULL,
    patch_id                 TEXT NOT NULL,
    error_class              TEXT NOT NULL,
    error_message            TEXT NOT NULL,
    made_at                  TIMESTAMPTZ,
    changed_files            JSONB,
    card_text_for_embedding  TEXT NOT NULL,
    card_json                JSONB CHECK ((card_json IS NULL) = failed),
    PRIMARY KEY (repo_id, type, number),
    FOREIGN KEY (repo_id, type, number) REFERENCES items
);

-- A model saves cards one at a time, and each reopens the sets that hold its item.
CREATE INDEX candidate_set_members_intent ON candidate_set_members (repo_id, type, candidate) WHERE source = 'intent';

CREATE TABLE judge_audits (
    id         TEXT PRIMARY KEY,
    repo_id    BIGINT NOT NULL REFERENCES repos,
    type       TEXT NOT NULL,
    source     TEXT NOT NULL,
    seq        BIGINT NOT NULL,
    cheap      TEXT NOT NULL,
    strong     TEXT NOT NULL,
    seed       BIGINT NOT NULL,
    min_edge   DOUBLE PRECISION NOT NULL,
    sets       BIGINT NOT NULL,
    unanswered BIGINT NOT NULL,
    created_at TIMESTAMPTZ,
    UNIQUE (repo_id, type, source, seq)
);

CREATE TABLE judge_audit_pairs (
    audit_id          TEXT NOT NULL REFERENCES judge_audits,
    number            BIGINT NOT NULL,
    target            BIGINT NOT NULL,
    cheap_relation    TEXT NOT NULL,
    cheap_confidence  DOUBLE PRECISION NOT NULL,
    cheap_reason      TEXT NOT NULL,
    strong_relation   TEXT NOT NULL,
    strong_confidence DOUBLE PRECISION NOT NULL,
    strong_reason     TEXT NOT NULL,
    PRIMARY KEY (audit_id, number, target)
);
