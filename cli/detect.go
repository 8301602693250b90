package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"dupcanon/cli/internal/flagval"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/triage"
	"dupcanon/triage/detect"
	"dupcanon/triage/text"
)

const (
	detectSchemaVersion = "v1"
	// maxDraftSize is four times the longest body that GitHub takes.
	maxDraftSize = 1 << 20
)

type detectionJSON struct {
	SchemaVersion string          `json:"schema_version"`
	Repo          string          `json:"repo"`
	Type          triage.ItemType `json:"type"`
	Number        *int            `json:"number"`

	Verdict     detect.Verdict `json:"verdict"`
	DuplicateOf *int           `json:"duplicate_of"`
	Confidence  float64        `json:"confidence"`
	Reasoning   string         `json:"reasoning"`
	Matches     []matchJSON    `json:"top_matches"`
	History     []matchJSON    `json:"history"`

	Requested triage.Source    `json:"requested_source"`
	Effective triage.Source    `json:"effective_source"`
	Fallback  *string          `json:"source_fallback_reason"`
	Cardless  int              `json:"items_without_card"`
	Retrieval triage.Retrieval `json:"retrieval"`
	Judge     string           `json:"judge"`
}

type matchJSON struct {
	Number     int             `json:"number"`
	Title      string          `json:"title"`
	URL        string          `json:"url"`
	State      triage.State    `json:"state"`
	Canonical  int             `json:"canonical"`
	Score      float64         `json:"score"`
	Relation   triage.Relation `json:"relation"`
	Confidence float64         `json:"confidence"`
	Reason     string          `json:"reason"`
	Veto       *triage.Veto    `json:"veto"`
	Rejected   bool            `json:"rejected"`
}

func newMatchesJSON(matches []detect.Match) []matchJSON {
	out := make([]matchJSON, len(matches))
	for i, m := range matches {
		out[i] = matchJSON{m.Target, m.Item.Title, m.Item.URL, m.Item.State, m.Canonical, rounded(m.Score), m.Relation, m.Confidence, m.Reason, orNull(m.Veto), m.Rejected}
	}
	return out
}

func (a *app) detectCommand() *cobra.Command {
	var (
		t        = newTuning()
		subject  analyze.Subject
		bodyFile string
	)
	cmd := &cobra.Command{
		Use:   "detect-new",
		Short: "Say whether one new item, or a draft, is a duplicate",
		Long: "Say whether one new item, or a draft, is a duplicate of a stored one, and print the answer as\n" +
			"JSON. It never writes to GitHub. The exit code is 0 whatever the verdict.",
		Example: "  dupcanon detect-new --number 812 --jq .duplicate_of\n  dupcanon detect-new --title 'Export crashes' --body-file draft.md",
		Args: func(_ *cobra.Command, args []string) (err error) {
			switch drafted := subject.Title != "" || bodyFile != ""; {
			case len(args) > 0 || drafted == (subject.Number != 0):
				return errors.New("detect-new takes either --number N, or --title T with --body-file F")
			case drafted && strings.TrimSpace(subject.Title) == "":
				return errors.New("a draft needs a --title")
			case bodyFile != "":
				subject.Body, err = a.readDraft(bodyFile)
			}
			return err
		},
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error {
			if err := t.choose(ctx, env); err != nil {
				return err
			}
			if a.itemType != allTypes {
				subject.Type = a.itemType
			} else if subject.Number == 0 {
				subject.Type = a.draftType(ctx, env)
			}
			env.Progress = nil
			found, err := analyze.Detect(ctx, env, a.source, subject, t.options())
			if err != nil {
				return err
			}
			if found.Warning != "" {
				a.tell("%s", found.Warning)
			}
			if found.Cardless > 0 {
				a.tell("Not compared, for want of a fresh card: %s. Run `dupcanon analyze-intent`.", text.Count(found.Cardless, "open item"))
			}
			return a.printJSON(detectionJSON{
				SchemaVersion: detectSchemaVersion, Repo: env.Repo.String(), Type: found.Type, Number: orNull(subject.Number),
				Verdict: found.Verdict, DuplicateOf: orNull(found.Of), Confidence: rounded(found.Confidence), Reasoning: found.Reasoning,
				Matches: newMatchesJSON(found.Matches), History: newMatchesJSON(found.History),
				Requested: a.source, Effective: found.Source, Fallback: orNull(found.Fallback), Cardless: found.Cardless,
				Retrieval: found.Retrieval, Judge: found.Judge.String(),
			})
		}),
	}
	flags := cmd.Flags()
	flags.Var(flagval.Number(&subject.Number), "number", "the item to fetch from GitHub")
	flags.StringVar(&subject.Title, "title", "", "the title of a draft, which is an issue unless --type says otherwise or none is stored")
	flags.StringVar(&bodyFile, "body-file", "", "the `file` with the draft's body, or - for standard input")
	t.addJudgeFlags(flags)
	t.addEmbedFlags(flags, "embed-")
	t.addSearch(flags)
	t.addNoDiffs(flags)
	return cmd
}

// draftType is an issue, unless only pull requests are stored.
func (a *app) draftType(ctx context.Context, env *pipeline.Env) triage.ItemType {
	// Detect meets the same error, and reports it.
	if scopes, err := a.filledScopes(ctx, env); err == nil && len(scopes) > 0 {
		return scopes[0].Type
	}
	return triage.Issue
}

func (a *app) readDraft(path string) (string, error) {
	in := a.in
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", fmt.Errorf("read --body-file: %w", err)
		}
		defer func() { _ = file.Close() }()
		in = file
	}
	body, err := text.Read(in, maxDraftSize)
	switch {
	case errors.Is(err, text.ErrTooLarge):
		return "", fmt.Errorf("%s is over %d MiB, far more than GitHub takes as a body: give the text of the draft alone", path, maxDraftSize>>20)
	case err != nil:
		return "", fmt.Errorf("read --body-file: %w", err)
	}
	return body, nil
}
