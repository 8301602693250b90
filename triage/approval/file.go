// Package approval is the approval file: what it says of a close run, the one
// form in which it is signed, and whose signatures count.
package approval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"dupcanon/triage"
)

// format numbers the layout of the file. Files of this one must verify in every
// later release.
const format = 1

// File is an approval file. A signature covers every other field.
type File struct {
	Format     int               `json:"format"`
	RunID      string            `json:"close_run_id"`
	PlanHash   string            `json:"plan_hash"`
	Repo       string            `json:"repo"`
	Type       triage.ItemType   `json:"type"`
	Source     triage.Source     `json:"source"`
	Thresholds triage.Thresholds `json:"thresholds"`
	PlannedBy  string            `json:"planned_by"`
	PlannedAt  time.Time         `json:"planned_at"`

	// Accepted counts the closes that a person accepted, by how.
	Accepted   map[triage.Via]int `json:"accepted"`
	Unreviewed int                `json:"unreviewed"`
	// Gate is the evidence on which unreviewed closes were signed.
	Gate *Evidence `json:"gate"`

	ApprovedBy string     `json:"approved_by"`
	ApprovedAt *time.Time `json:"approved_at"`
	Signature  string     `json:"signature"`

	Closes []Close `json:"closes"`
}

// Close is one close of the run, listed so that the file can be read alone.
type Close struct {
	Number    int           `json:"number"`
	Canonical int           `json:"canonical"`
	Review    triage.Review `json:"review"`
}

// Evidence is a gate that was met, as an approval records it.
type Evidence struct {
	Labelled      int              `json:"labelled"`
	Correct       int              `json:"correct"`
	Samples       []string         `json:"samples"`
	Judge         string           `json:"judge"`
	PromptVersion int              `json:"prompt_version"`
	Retrieval     triage.Retrieval `json:"retrieval"`
	Embedder      string           `json:"embedder"`
}

// EvidenceOf is what an approval records of a gate.
func EvidenceOf(g triage.Gate) *Evidence {
	return &Evidence{
		Labelled: g.Labelled, Correct: g.Correct, Samples: g.Samples,
		Judge: g.Judge.String(), PromptVersion: g.Judge.PromptVersion, Retrieval: g.Retrieval, Embedder: g.Embedder,
	}
}

// New returns a run's approval file, unsigned.
func New(run triage.CloseRun) File {
	p := run.Plan
	f := File{
		Format: format, RunID: run.ID, PlanHash: run.Hash, Repo: p.Repo.Key(), Type: p.Scope.Type, Source: p.Scope.Source,
		Thresholds: p.Thresholds, PlannedBy: run.CreatedBy, PlannedAt: run.CreatedAt.UTC().Truncate(time.Second),
		Accepted: map[triage.Via]int{}, Closes: []Close{},
	}
	for _, row := range p.Closes() {
		f.Closes = append(f.Closes, Close{row.Number, row.Canonical, row.Review})
		if row.Review == triage.Accepted {
			f.Accepted[row.Via]++
		} else {
			f.Unreviewed++
		}
	}
	return f
}

// Describes returns why the file is not about this run, or nil.
func (f File) Describes(run triage.CloseRun) error {
	want := New(run)
	switch {
	case f.Repo != want.Repo:
		return fmt.Errorf("it is for the repository %s, not %s", f.Repo, want.Repo)
	case f.RunID != want.RunID:
		return fmt.Errorf("it is for close run %s, not %s", f.RunID, want.RunID)
	case f.PlanHash != want.PlanHash:
		return errors.New("its plan hash is not that of the stored run")
	case f.Type != want.Type || f.Source != want.Source || f.Thresholds != want.Thresholds ||
		f.PlannedBy != want.PlannedBy || !f.PlannedAt.Equal(want.PlannedAt) ||
		f.Unreviewed != want.Unreviewed || !maps.Equal(f.Accepted, want.Accepted) || !slices.Equal(f.Closes, want.Closes):
		return errors.New("it does not say what the stored run says, so one of the two was altered")
	default:
		return nil
	}
}

// Encode is the file's text.
func (f File) Encode() ([]byte, error) {
	text, err := json.MarshalIndent(f, "", "  ")
	return append(text, '\n'), err
}

// Parse reads an approval file. It checks no signature.
func Parse(text []byte) (File, error) {
	f, _, err := parse(text)
	return f, err
}

// parse also returns what a signature on the file covers: its JSON without the
// signature, with sorted keys and no white space. That is made from the text,
// not from File, so that a field which this release does not know is covered too.
func parse(text []byte) (f File, message []byte, err error) {
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err != nil {
		return File{}, nil, err
	}
	var fields map[string]any
	if err = json.Unmarshal(text, &fields); err == nil {
		err = json.Unmarshal(text, &f)
	}
	switch {
	case err != nil:
		return File{}, nil, fmt.Errorf("it is not an approval file: %w", err)
	case f.Format > format:
		return File{}, nil, fmt.Errorf("it has format %d, which needs a newer dupcanon", f.Format)
	case f.Format != format:
		return File{}, nil, errors.New("it is not an approval file: it names no format")
	}
	whole, err := compact(fields)
	if err != nil {
		return File{}, nil, err
	}
	// A reader would see the first of two equal keys, and the signature the last.
	if countTokens(whole) != countTokens(text) {
		return File{}, nil, errors.New("it was altered: a field appears twice")
	}
	delete(fields, "signature")
	message, err = compact(fields)
	return f, message, err
}

func compact(fields map[string]any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(fields)
	return bytes.TrimSpace(text.Bytes()), err
}

func countTokens(text []byte) (n int) {
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; n++ {
		if _, err := decoder.Token(); err != nil {
			return n
		}
	}
}
