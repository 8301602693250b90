package db

import (
	"context"
	"errors"

	"dupcanon/triage"
)

// Labels holds the samples drawn for blind labelling, and the answers on them.
// Neither is ever deleted.
type Labels struct{ family }

// ErrSampleOvertaken is returned for a sample that was drawn without knowing of
// another.
var ErrSampleOvertaken = errors.New("someone else has just drawn a sample: try again to join theirs")

const (
	sampleColumns = `id, source, retrieval, embedder, provider, model, prompt_version,
		min_edge, min_gap, min_close, seed, proposed, drawn_by, drawn_at`
	sampledPairColumns = `sample_id, number, target, item_hash, target_hash, role, confidence, cosine_lead`
	labelColumns       = `seq, sample_id, number, target, item_hash, target_hash, answer, note, labelled_by, labelled_at`
)

// AddSample stores a sample. known is how many samples of its type the caller
// has seen; if there are more, the error wraps ErrSampleOvertaken.
func (t Labels) AddSample(ctx context.Context, s triage.Sample, known int) error {
	return t.write(ctx, "save the sample", func(tx conn) error {
		var stored int
		if err := tx.one(ctx, `SELECT count(*) FROM dupcanon.samples WHERE `+ofType, []any{t.id, s.Scope.Type}, &stored); err != nil {
			return err
		}
		if stored != known {
			return ErrSampleOvertaken
		}
		err := tx.put(ctx, table{name: "samples", rest: "repo_id, type, seq, " + sampleColumns}, []any{
			t.id, s.Scope.Type, stored + 1, s.ID, s.Scope.Source, s.Retrieval, s.Embedder,
			s.Judge.Provider, s.Judge.Model, s.Judge.PromptVersion,
			s.Thresholds.MinEdge, s.Thresholds.MinGap, s.Thresholds.MinClose, s.Seed, s.Proposed, s.DrawnBy, s.DrawnAt,
		})
		if err != nil {
			return err
		}
		rows := make([][]any, len(s.Pairs))
		for i, p := range s.Pairs {
			rows[i] = []any{i, s.ID, p.Number, p.Target, p.ItemHash, p.TargetHash, p.Role, p.Confidence, p.Lead}
		}
		return tx.put(ctx, table{name: "sample_pairs", rest: "place, " + sampledPairColumns}, rows...)
	})
}

// Samples returns a type's samples, from every source, oldest first.
func (t Labels) Samples(ctx context.Context, typ triage.ItemType) ([]triage.Sample, error) {
	args := []any{t.id, typ}
	samples, err := collect(ctx, t.reader(), `SELECT `+sampleColumns+` FROM dupcanon.samples WHERE `+ofType+` ORDER BY seq`,
		args, func(s *triage.Sample) []any {
			s.Scope.Type = typ
			return []any{
				&s.ID, &s.Scope.Source, &s.Retrieval, &s.Embedder, &s.Judge.Provider, &s.Judge.Model, &s.Judge.PromptVersion,
				&s.Thresholds.MinEdge, &s.Thresholds.MinGap, &s.Thresholds.MinClose, &s.Seed, &s.Proposed, &s.DrawnBy, &s.DrawnAt,
			}
		})
	if err != nil || len(samples) == 0 {
		return nil, err
	}
	var (
		id    string
		p     triage.SampledPair
		pairs = make(map[string][]triage.SampledPair)
	)
	err = t.reader().each(ctx, `SELECT `+sampledPairColumns+` FROM dupcanon.sample_pairs
		WHERE sample_id IN (SELECT id FROM dupcanon.samples WHERE `+ofType+`) ORDER BY place`, args,
		[]any{&id, &p.Number, &p.Target, &p.ItemHash, &p.TargetHash, &p.Role, &p.Confidence, &p.Lead},
		func() { pairs[id] = append(pairs[id], p) })
	if err != nil {
		return nil, err
	}
	for i := range samples {
		samples[i].Pairs = pairs[samples[i].ID]
	}
	return samples, nil
}

// List returns a type's labels that have not been withdrawn, in order.
func (t Labels) List(ctx context.Context, typ triage.ItemType) ([]triage.Label, error) {
	return collect(ctx, t.reader(), `SELECT `+labelColumns+` FROM dupcanon.labels WHERE `+ofType+` AND NOT withdrawn ORDER BY seq`,
		[]any{t.id, typ}, func(l *triage.Label) []any {
			return []any{&l.Seq, &l.Sample, &l.Number, &l.Target, &l.ItemHash, &l.TargetHash, &l.Answer, &l.Note, &l.By, &l.At}
		})
}

// Save withdraws some labels and adds others, all or nothing.
func (t Labels) Save(ctx context.Context, typ triage.ItemType, withdraw, add []triage.Label) error {
	return t.write(ctx, "save the labels", func(tx conn) error {
		for _, l := range withdraw {
			if err := tx.exec(ctx, `UPDATE dupcanon.labels SET withdrawn = TRUE WHERE `+ofType+` AND seq = $3`, t.id, typ, l.Seq); err != nil {
				return err
			}
		}
		var first int64
		if err := tx.one(ctx, `SELECT coalesce(max(seq), 0) + 1 FROM dupcanon.labels WHERE repo_id = $1`, []any{t.id}, &first); err != nil {
			return err
		}
		rows := make([][]any, len(add))
		for i, l := range add {
			rows[i] = []any{t.id, typ, false, first + int64(i), l.Sample, l.Number, l.Target, l.ItemHash, l.TargetHash, l.Answer, l.Note, l.By, l.At}
		}
		return tx.put(ctx, table{name: "labels", rest: "repo_id, type, withdrawn, " + labelColumns}, rows...)
	})
}
