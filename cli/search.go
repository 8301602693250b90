package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"dupcanon/cli/internal/flagval"
	"dupcanon/pipeline"
	"dupcanon/pipeline/search"
	"dupcanon/triage"
	"dupcanon/triage/text"
)

const maxResults = 1000

// sideJSON is an item as a search or a contradiction gives it.
type sideJSON struct {
	Number  int          `json:"number"`
	Title   string       `json:"title"`
	Text    string       `json:"text"`
	State   triage.State `json:"state"`
	URL     *string      `json:"url"`
	Sources []originJSON `json:"sources"`
}

func newSideJSON(it *triage.Item) sideJSON {
	side := sideJSON{it.Number, it.Title, it.Body, it.State, orNull(it.URL), []originJSON{}}
	if it.Passage != nil {
		side.Sources = newOriginsJSON(it.Passage.Origins)
	}
	return side
}

type originJSON struct {
	Path       string    `json:"path"`
	StartLine  int       `json:"start_line"`
	EndLine    int       `json:"end_line"`
	Heading    string    `json:"heading"`
	IngestedAt time.Time `json:"ingested_at"`
	VerifiedAt time.Time `json:"verified_at"`
}

func newOriginsJSON(origins []triage.Origin) []originJSON {
	out := make([]originJSON, len(origins))
	for i, o := range origins {
		out[i] = originJSON{o.Path, o.StartLine, o.EndLine, o.Heading, o.Ingested, o.Verified}
	}
	return out
}

type resultJSON struct {
	Type triage.ItemType `json:"type"`
	sideJSON
	Score     float64       `json:"score"`
	Matched   int           `json:"matched"`
	Variants  []variantJSON `json:"variants"`
	Conflicts []string      `json:"conflicts"`
}

type variantJSON struct {
	Number   int          `json:"number"`
	Title    string       `json:"title"`
	State    triage.State `json:"state"`
	Archived bool         `json:"archived"`
}

func (a *app) searchCommand() *cobra.Command {
	var (
		m         models
		similarTo int
		q         = search.Query{State: triage.AnyState}
	)
	cmd := &cobra.Command{
		Use:   "search [QUERY]",
		Short: "Search issues, pull requests and documents, with one result for each cluster",
		Long: "Search issues, pull requests and documents. Each cluster is one result: its canonical, with its\n" +
			"variants and sources. It goes by words, and by embeddings too where the store has them.",
		Example: "  dupcanon search 'crash on resume'\n  dupcanon search --similar-to 812\n  dupcanon search --type doc rate limit",
		Args: func(_ *cobra.Command, args []string) error {
			if (len(args) == 0) == (similarTo == 0) {
				return errors.New("search takes either words to look for or --similar-to N")
			}
			return nil
		},
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, args []string) (err error) {
			if q.Text, q.Types = strings.Join(args, " "), a.everyType(); similarTo != 0 {
				q.SimilarTo, err = a.find(ctx, env, similarTo)
			} else {
				env.Embedder, err = m.embedder(ctx)
			}
			if err != nil {
				return err
			}
			found, err := search.Run(ctx, env, q)
			if err != nil {
				return err
			}
			if found.Notice != "" {
				a.tell("%s", found.Notice)
			}
			return a.printResults(found.Results)
		}),
	}
	flags := cmd.Flags()
	flags.Var(flagval.Number(&similarTo), "similar-to", "find the like of this issue or pull request or, with --type doc, chunk")
	flags.Var(flagval.State(&q.State), "state", "the state of the items that match")
	flags.VarP(flagval.Count(&q.Limit, search.DefaultLimit, 1, maxResults), "limit", "L", "the most results")
	m.addEmbedFlags(flags, "embed-")
	return cmd
}

func (a *app) printResults(results []search.Result) error {
	if a.wantsJSON() {
		out := make([]resultJSON, len(results))
		for i, r := range results {
			out[i] = resultJSON{r.Item.Type, newSideJSON(r.Item), rounded(r.Score), r.Matched, []variantJSON{}, []string{}}
			out[i].Sources = newOriginsJSON(r.Origins)
			for _, v := range r.Variants {
				out[i].Variants = append(out[i].Variants, variantJSON{v.Number, v.Title, v.State, v.Archived})
			}
			for _, c := range r.Conflicts {
				out[i].Conflicts = append(out[i].Conflicts, c.ID)
			}
		}
		return a.printJSON(out)
	}
	if len(results) == 0 {
		a.tell("Nothing matches.")
	}
	for i, r := range results {
		it := r.Item
		if i > 0 && (it.Passage != nil || results[i-1].Item.Passage != nil) {
			a.say("")
		}
		a.say("%s", itemHeading(it))
		if it.Passage != nil {
			a.say("    %s", opening(it.Body))
		}
		for _, o := range r.Origins {
			a.say("    in %s", text.InertLine(o.String()))
		}
		for _, v := range r.Variants {
			word := "also"
			if v.Archived {
				word = "replaces"
			}
			a.say("    %s %s", word, itemHeading(v.Item))
		}
		for _, c := range r.Conflicts {
			a.say("    contradicted by #%d (%s)", c.Other(it.Number), c.ID)
		}
	}
	return nil
}

func itemHeading(it *triage.Item) string {
	state := ""
	if !it.IsOpen() {
		state = " (" + string(it.State) + ")"
	}
	return fmt.Sprintf("%s #%d%s  %s", it.Type, it.Number, state, text.InertLine(it.Title))
}

// opening is the start of a text, on one line.
func opening(body string) string {
	const most = 150
	line := strings.Join(strings.Fields(body), " ")
	if cut := fmt.Sprintf("%.*s", most, line); cut != line {
		return cut + "…"
	}
	return line
}
