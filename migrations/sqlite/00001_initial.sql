-- +goose Up
-- Times are microseconds since 1970 in UTC, or NULL. Lists are JSON text.

CREATE TABLE repos (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    host           TEXT NOT NULL,
    owner          TEXT NOT NULL,
    name           TEXT NOT NULL,
    github_repo_id INTEGER,
    created_at     INTEGER
) STRICT;
CREATE UNIQUE INDEX repos_github_id ON repos (lower(host), github_repo_id);

-- Every name that a repository has had, in lower case.
CREATE TABLE repo_names (
    name    TEXT PRIMARY KEY,
    repo_id INTEGER NOT NULL REFERENCES repos ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE TABLE items (
    repo_id              INTEGER NOT NULL REFERENCES repos,
    type                 TEXT NOT NULL CHECK (type <> ''),
    number               INTEGER NOT NULL CHECK (number > 0),
    node_id              TEXT NOT NULL,
    url                  TEXT NOT NULL,
    title                TEXT NOT NULL,
    state                TEXT NOT NULL,
    state_reason         TEXT NOT NULL,
    duplicate_of         INTEGER NOT NULL,
    locked               INTEGER NOT NULL,
    author_login         TEXT NOT NULL,
    author_is_bot        INTEGER NOT NULL,
    author_association   TEXT NOT NULL,
    assignees            TEXT,
    assignees_known      INTEGER NOT NULL,
    labels               TEXT,
    comment_count        INTEGER NOT NULL,
    created_at_gh        INTEGER,
    updated_at_gh        INTEGER,
    closed_at_gh         INTEGER,
    review_comment_count INTEGER NOT NULL,
    draft                INTEGER NOT NULL,
    base_branch          TEXT NOT NULL,
    head_commit          TEXT NOT NULL,
    content_hash         TEXT NOT NULL,
    content_version      INTEGER NOT NULL,
    updated_at           INTEGER,
    PRIMARY KEY (repo_id, type, number)
) STRICT, WITHOUT ROWID;

-- The bulky part of an item, kept apart so that listing items does not read it.
CREATE TABLE item_bodies (
    repo_id INTEGER NOT NULL,
    type    TEXT NOT NULL,
    number  INTEGER NOT NULL,
    files   TEXT,
    body    TEXT NOT NULL,
    PRIMARY KEY (repo_id, type, number),
    FOREIGN KEY (repo_id, type, number) REFERENCES items
) STRICT;

CREATE TABLE sync_states (
    repo_id     INTEGER NOT NULL REFERENCES repos ON DELETE CASCADE,
    type        TEXT NOT NULL,
    watermark   INTEGER,
    finished_at INTEGER,
    scan_start  INTEGER,
    phase       TEXT NOT NULL,
    page_cursor TEXT NOT NULL,
    gap_start   INTEGER,
    gap_found   INTEGER,
    PRIMARY KEY (repo_id, type)
) STRICT, WITHOUT ROWID;

CREATE TABLE maintainers (
    repo_id    INTEGER PRIMARY KEY REFERENCES repos ON DELETE CASCADE,
    origin     TEXT NOT NULL,
    logins     TEXT,
    uncertain  TEXT,
    updated_at INTEGER
) STRICT;

CREATE TABLE setups (
    repo_id        INTEGER NOT NULL REFERENCES repos ON DELETE CASCADE,
    type           TEXT NOT NULL,
    source         TEXT NOT NULL,
    retrieval      TEXT NOT NULL,
    embedder       TEXT NOT NULL,
    provider       TEXT NOT NULL,
    model          TEXT NOT NULL,
    prompt_version INTEGER NOT NULL,
    min_edge       REAL NOT NULL,
    min_gap        REAL NOT NULL,
    min_close      REAL NOT NULL,
    PRIMARY KEY (repo_id, type, source)
) STRICT, WITHOUT ROWID;

CREATE TABLE embeddings (
    repo_id    INTEGER NOT NULL,
    type       TEXT NOT NULL,
    source     TEXT NOT NULL,
    embedder   TEXT NOT NULL,
    number     INTEGER NOT NULL,
    text_hash  TEXT NOT NULL,
    dim        INTEGER NOT NULL,
    created_at INTEGER,
    embedding  BLOB NOT NULL CHECK (length(embedding) = 4 * dim), -- little-endian float32
    PRIMARY KEY (repo_id, type, source, embedder, number),
    FOREIGN KEY (repo_id, type, number) REFERENCES items
) STRICT;

CREATE TABLE recipes (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    repo_id        INTEGER NOT NULL REFERENCES repos ON DELETE CASCADE,
    retrieval      TEXT NOT NULL,
    embedder       TEXT NOT NULL,
    k              INTEGER NOT NULL,
    min_score      REAL NOT NULL,
    include_states TEXT NOT NULL,
    earlier_only   INTEGER NOT NULL,
    version        INTEGER NOT NULL,
    partial        INTEGER NOT NULL
) STRICT;

CREATE TABLE candidate_sets (
    repo_id    INTEGER NOT NULL,
    type       TEXT NOT NULL,
    source     TEXT NOT NULL,
    number     INTEGER NOT NULL,
    text_hash  TEXT NOT NULL,
    recipe_id  INTEGER NOT NULL REFERENCES recipes,
    stale      INTEGER NOT NULL,
    created_at INTEGER,
    PRIMARY KEY (repo_id, type, source, number),
    FOREIGN KEY (repo_id, type, number) REFERENCES items
) STRICT, WITHOUT ROWID;

CREATE TABLE candidate_set_members (
    repo_id   INTEGER NOT NULL,
    type      TEXT NOT NULL,
    source    TEXT NOT NULL,
    number    INTEGER NOT NULL,
    history   INTEGER NOT NULL,
    rank      INTEGER NOT NULL,
    candidate INTEGER NOT NULL CHECK (candidate <> number),
    score     REAL NOT NULL,
    cosine    REAL NOT NULL,
    PRIMARY KEY (repo_id, type, source, number, history, rank),
    FOREIGN KEY (repo_id, type, candidate) REFERENCES items
) STRICT, WITHOUT ROWID;

-- One judge at work in one scope. Its id stands for both in the large tables.
CREATE TABLE judges (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    repo_id        INTEGER NOT NULL REFERENCES repos ON DELETE CASCADE,
    type           TEXT NOT NULL,
    source         TEXT NOT NULL,
    provider       TEXT NOT NULL,
    model          TEXT NOT NULL,
    prompt_version INTEGER NOT NULL,
    settled        TEXT NOT NULL DEFAULT '',
    UNIQUE (repo_id, type, source, provider, model, prompt_version)
) STRICT;

-- The candidate sets that a judge has finished.
CREATE TABLE judged_sets (
    judge_id INTEGER NOT NULL REFERENCES judges,
    number   INTEGER NOT NULL,
    PRIMARY KEY (judge_id, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE verdicts (
    judge_id      INTEGER NOT NULL REFERENCES judges,
    number        INTEGER NOT NULL,
    target        INTEGER NOT NULL CHECK (target <> number),
    item_hash     TEXT NOT NULL,
    target_hash   TEXT NOT NULL,
    relation      TEXT NOT NULL,
    confidence    REAL NOT NULL,
    reason        TEXT NOT NULL,
    thin          INTEGER NOT NULL,
    kind_mismatch INTEGER NOT NULL,
    cosine_lead   REAL NOT NULL,
    notable       INTEGER NOT NULL,
    model_version TEXT NOT NULL,
    created_at    INTEGER,
    PRIMARY KEY (judge_id, number, target, item_hash, target_hash)
) STRICT, WITHOUT ROWID;
-- Nine verdicts in ten are 'unrelated'. Review reads only the notable ones: all
-- verdicts on a pair, in both directions, once any of them has said otherwise.
CREATE INDEX verdicts_notable ON verdicts (judge_id, number, target,
    item_hash, target_hash, relation, confidence, reason, thin, kind_mismatch, cosine_lead, notable) WHERE notable;
-- Without the flag among its columns, SQLite would rather scan the index above.
CREATE INDEX verdicts_notable_reversed ON verdicts (judge_id, target, number, notable) WHERE notable;

CREATE TABLE duplicate_edges (
    repo_id     INTEGER NOT NULL,
    type        TEXT NOT NULL,
    source      TEXT NOT NULL,
    from_number INTEGER NOT NULL,
    to_number   INTEGER NOT NULL CHECK (to_number <> from_number),
    confidence  REAL NOT NULL,
    judge_id    INTEGER NOT NULL REFERENCES judges,
    status      TEXT NOT NULL,
    updated_at  INTEGER,
    PRIMARY KEY (repo_id, type, source, from_number, to_number),
    FOREIGN KEY (repo_id, type, from_number) REFERENCES items,
    FOREIGN KEY (repo_id, type, to_number) REFERENCES items
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX duplicate_edges_one_accepted ON duplicate_edges (repo_id, type, source, from_number)
    WHERE status = 'accepted';

CREATE TABLE decisions (
    repo_id     INTEGER NOT NULL REFERENCES repos,
    seq         INTEGER NOT NULL,
    batch       INTEGER NOT NULL,
    type        TEXT NOT NULL,
    action      TEXT NOT NULL,
    number      INTEGER,
    target      INTEGER,
    item_hash   TEXT NOT NULL,
    target_hash TEXT NOT NULL,
    decided_by  TEXT NOT NULL,
    decided_at  INTEGER,
    via         TEXT NOT NULL,
    seen        INTEGER NOT NULL,
    undoes      INTEGER NOT NULL,
    PRIMARY KEY (repo_id, seq),
    FOREIGN KEY (repo_id, type, number) REFERENCES items,
    FOREIGN KEY (repo_id, type, target) REFERENCES items
) STRICT, WITHOUT ROWID;
-- +goose StatementBegin
CREATE TRIGGER decisions_no_update BEFORE UPDATE ON decisions
BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;
CREATE TRIGGER decisions_no_delete BEFORE DELETE ON decisions
BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;
-- +goose StatementEnd

-- host, owner and name are the repository's when the plan was made: they are signed.
CREATE TABLE close_runs (
    id          TEXT PRIMARY KEY,
    repo_id     INTEGER NOT NULL REFERENCES repos,
    seq         INTEGER NOT NULL,
    host        TEXT NOT NULL,
    owner       TEXT NOT NULL,
    name        TEXT NOT NULL,
    type        TEXT NOT NULL,
    source      TEXT NOT NULL,
    min_edge    REAL NOT NULL,
    min_gap     REAL NOT NULL,
    min_close   REAL NOT NULL,
    comment     TEXT NOT NULL,
    plan_hash   TEXT NOT NULL,
    created_by  TEXT NOT NULL,
    created_at  INTEGER,
    finished_at INTEGER,
    UNIQUE (repo_id, seq)
) STRICT;

CREATE TABLE close_run_items (
    close_run_id   TEXT NOT NULL REFERENCES close_runs,
    number         INTEGER NOT NULL,
    canonical      INTEGER NOT NULL,
    action         TEXT NOT NULL,
    skip_reason    TEXT NOT NULL,
    review         TEXT NOT NULL,
    via            TEXT NOT NULL,
    item_hash      TEXT NOT NULL,
    canonical_hash TEXT NOT NULL,
    PRIMARY KEY (close_run_id, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE approvals (
    close_run_id TEXT PRIMARY KEY REFERENCES close_runs,
    approved_by  TEXT NOT NULL,
    approved_at  INTEGER,
    file         TEXT NOT NULL
) STRICT;

CREATE TABLE closures (
    close_run_id  TEXT NOT NULL REFERENCES close_runs,
    number        INTEGER NOT NULL,
    repo_id       INTEGER NOT NULL,
    type          TEXT NOT NULL,
    target        INTEGER NOT NULL,
    outcome       TEXT NOT NULL,
    detail        TEXT NOT NULL,
    comment_count INTEGER NOT NULL,
    recorded_at   INTEGER,
    PRIMARY KEY (close_run_id, number),
    FOREIGN KEY (repo_id, type, number) REFERENCES items,
    FOREIGN KEY (repo_id, type, target) REFERENCES items
) STRICT, WITHOUT ROWID;

CREATE TABLE stage_runs (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    repo_id       INTEGER NOT NULL REFERENCES repos ON DELETE CASCADE,
    run_id        TEXT NOT NULL,
    command       TEXT NOT NULL,
    stage         TEXT NOT NULL,
    type          TEXT NOT NULL,
    source        TEXT NOT NULL,
    status        TEXT NOT NULL,
    started_at    INTEGER,
    duration_ns   INTEGER NOT NULL,
    counts        TEXT NOT NULL,
    model         TEXT NOT NULL,
    calls         INTEGER NOT NULL,
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL
) STRICT;
CREATE INDEX stage_runs_latest ON stage_runs (repo_id, stage, type, source, id);

CREATE TABLE failures (
    repo_id   INTEGER NOT NULL REFERENCES repos ON DELETE CASCADE,
    type      TEXT NOT NULL,
    source    TEXT NOT NULL,
    stage     TEXT NOT NULL,
    number    INTEGER NOT NULL,
    class     TEXT NOT NULL,
    message   TEXT NOT NULL,
    artifact  TEXT NOT NULL,
    failed_at INTEGER,
    PRIMARY KEY (repo_id, type, source, stage, number)
) STRICT, WITHOUT ROWID;
