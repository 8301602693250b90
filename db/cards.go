package db

import (
	"context"
	"encoding/json"
	"fmt"

	"dupcanon/triage"
	"dupcanon/triage/intent"
)

// Cards holds each item's latest intent card. Lists are in order of number.
type Cards struct{ family }

const (
	cardHeadColumns = `extractor_provider, extractor_model, prompt_version, source_content_hash, source_head_commit,
		source_base_branch, card_hash, insufficient_context, thin, diff_read, patch_id, error_class, error_message, made_at`
	cardTextColumns = cardHeadColumns + `, changed_files, card_text_for_embedding`

	cardsWithItems = ` FROM dupcanon.intent_cards JOIN dupcanon.items USING (repo_id, type, number) WHERE ` + ofType
)

var (
	cardsTable = table{"intent_cards", "repo_id, type, number",
		"failed, schema_version, embedding_render_version, " + cardTextColumns + ", card_json"}

	cardStatus = fmt.Sprintf(`CASE WHEN failed THEN '%s'
		WHEN source_content_hash = content_hash AND source_head_commit = head_commit AND source_base_branch = base_branch
			AND schema_version = '%s' AND embedding_render_version = %d THEN '%s' ELSE '%s' END`,
		intent.Failed, intent.SchemaVersion, intent.RenderVersion, intent.Fresh, intent.Stale)
)

func cardHeadFields(r *intent.Record) []any {
	return []any{
		&r.Number, (*string)(&r.Status), &r.Extractor.Provider, &r.Extractor.Model, &r.Extractor.PromptVersion, &r.ContentHash, &r.HeadCommit,
		&r.BaseBranch, &r.Hash, &r.Insufficient, &r.Thin, &r.DiffRead, &r.PatchID, &r.ErrorClass, &r.Error, &r.MadeAt,
	}
}

func cardTextFields(r *intent.Record) []any { return append(cardHeadFields(r), &r.Files, &r.Text) }

// Save replaces the items' cards. As after an edit, their candidate sets under the
// intent source are then stale, and the sets that contain them unjudged.
func (t Cards) Save(ctx context.Context, typ triage.ItemType, records []intent.Record) error {
	if len(records) == 0 {
		return nil
	}
	rows, numbers := make([][]any, len(records)), make([]int, len(records))
	for i, r := range records {
		var card any
		if r.Card != nil {
			encoded, err := json.Marshal(r.Card)
			if err != nil {
				return fmt.Errorf("encode the card of #%d: %w", r.Number, err)
			}
			card = string(encoded)
		}
		numbers[i], rows[i] = r.Number, []any{
			t.id, typ, r.Number, r.Card == nil, intent.SchemaVersion, intent.RenderVersion,
			r.Extractor.Provider, r.Extractor.Model, r.Extractor.PromptVersion, r.ContentHash, r.HeadCommit,
			r.BaseBranch, r.Hash, r.Insufficient, r.Thin, r.DiffRead, r.PatchID, r.ErrorClass, r.Error, r.MadeAt, r.Files, r.Text, card,
		}
	}
	scope := t.scoped(triage.Scope{Type: typ, Source: triage.SourceIntent})
	return t.write(ctx, "save intent cards", func(tx conn) error {
		if err := tx.put(ctx, cardsTable, rows...); err != nil {
			return err
		}
		if err := tx.exec(ctx, `UPDATE dupcanon.candidate_sets SET stale = TRUE WHERE `+ofScope+` AND `+among("number", numbers), scope...); err != nil {
			return err
		}
		// The source is spelled out so that the partial index applies.
		return tx.exec(ctx, `DELETE FROM dupcanon.judged_sets WHERE `+byScopeJudges+` AND number IN (
			SELECT number FROM dupcanon.candidate_set_members WHERE `+ofType+` AND source = 'intent' AND `+among("candidate", numbers)+`)`, scope...)
	})
}

// Heads returns the records of a type without Card, Text and Files.
func (t Cards) Heads(ctx context.Context, typ triage.ItemType) ([]intent.Record, error) {
	return t.read(ctx, typ, cardHeadColumns, "TRUE", cardHeadFields)
}

// Texts returns the records of a type without Card.
func (t Cards) Texts(ctx context.Context, typ triage.ItemType) ([]intent.Record, error) {
	return t.read(ctx, typ, cardTextColumns, "TRUE", cardTextFields)
}

// Get returns the named items' records, whole, or all if none is named.
func (t Cards) Get(ctx context.Context, typ triage.ItemType, numbers ...int) ([]intent.Record, error) {
	condition := "TRUE"
	if len(numbers) > 0 {
		condition = among("number", numbers)
	}
	return t.read(ctx, typ, cardTextColumns+", card_json", condition, func(r *intent.Record) []any {
		return append(cardTextFields(r), jsonColumn[*intent.Card]{&r.Card})
	})
}

func (t Cards) read(ctx context.Context, typ triage.ItemType, columns, condition string, fields func(*intent.Record) []any) ([]intent.Record, error) {
	return collect(ctx, t.reader(), `SELECT number, `+cardStatus+`, `+columns+cardsWithItems+` AND `+condition+` ORDER BY number`, []any{t.id, typ}, fields)
}

// hashes returns the hash of each fresh card, by item number.
func (t Cards) hashes(ctx context.Context, typ triage.ItemType) (map[int]string, error) {
	hashes := make(map[int]string)
	var r intent.Record
	err := t.reader().each(ctx, `SELECT number, card_hash`+cardsWithItems+` AND `+cardStatus+` = $3`, []any{t.id, typ, intent.Fresh},
		[]any{&r.Number, &r.Hash}, func() { hashes[r.Number] = r.Hash })
	return hashes, err
}
