-- +goose Up
-- The head commits of two pull requests when their close was planned.
ALTER TABLE close_run_items ADD COLUMN item_head TEXT NOT NULL DEFAULT '';
ALTER TABLE close_run_items ADD COLUMN canonical_head TEXT NOT NULL DEFAULT '';
