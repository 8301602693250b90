package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"dupcanon/cli/internal/flagval"
	"dupcanon/pipeline"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/triage/text"
)

const anyStatus triage.ConflictStatus = "all"

type conflictJSON struct {
	ID          string                `json:"id"`
	Type        triage.ItemType       `json:"type"`
	Status      triage.ConflictStatus `json:"status"`
	Description string                `json:"description"`
	A           sideJSON              `json:"a"`
	B           sideJSON              `json:"b"`
	History     []rulingJSON          `json:"history"`
}

type rulingJSON struct {
	Ruling triage.Ruling `json:"ruling"`
	Kept   *int          `json:"kept"`
	Note   string        `json:"note"`
	By     string        `json:"by"`
	At     time.Time     `json:"at"`
}

func newConflictJSON(c review.Contradiction) conflictJSON {
	out := conflictJSON{c.ID, c.Type, c.Status(), c.Description, newSideJSON(c.A), newSideJSON(c.B), []rulingJSON{}}
	for _, r := range c.History {
		out.History = append(out.History, rulingJSON{r.Ruling, orNull(r.Kept), r.Note, r.By, r.At})
	}
	return out
}

func (a *app) conflictsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "conflicts",
		Short:   "List and resolve contradictions between documents, or between issues",
		Example: "  dupcanon conflicts list\n  dupcanon conflicts resolve 3fa9c1 --keep a --note 'The limit was raised in 2.0'",
		RunE:    needsSubcommand,
	}
	cmd.AddCommand(a.conflictsListCommand(), a.conflictsResolveCommand())
	return cmd
}

// contradictions returns those of every type asked for, and a session on each type.
func (a *app) contradictions(ctx context.Context, env *pipeline.Env) ([]review.Contradiction, map[triage.ItemType]*review.Session, error) {
	var all []review.Contradiction
	sessions := make(map[triage.ItemType]*review.Session)
	for _, t := range a.everyType() {
		session, err := review.Open(ctx, env, review.Options{Scope: triage.Scope{Type: t, Source: a.source}})
		if err != nil {
			return nil, nil, err
		}
		found, err := session.Contradictions(ctx)
		if err != nil {
			return nil, nil, err
		}
		all, sessions[t] = append(all, found...), session
	}
	return all, sessions, nil
}

func (a *app) conflictsListCommand() *cobra.Command {
	status := anyStatus
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "Show each contradiction, pending ones first, with the disagreement marked",
		Example: "  dupcanon conflicts list --status pending\n  dupcanon conflicts list --jq '.[].id'",
		Args:    cobra.NoArgs,
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error {
			all, _, err := a.contradictions(ctx, env)
			if err != nil {
				return err
			}
			out := []conflictJSON{}
			for _, s := range []triage.ConflictStatus{triage.ConflictPending, triage.ConflictResolved, triage.ConflictIgnored} {
				for _, c := range all {
					if c.Status() != s || status != anyStatus && status != s {
						continue
					}
					if out = append(out, newConflictJSON(c)); !a.wantsJSON() {
						a.printContradiction(c)
					}
				}
			}
			if a.wantsJSON() {
				return a.printJSON(out)
			}
			if len(out) == 0 {
				a.tell("There are no contradictions to show.")
			}
			return nil
		}),
	}
	cmd.Flags().Var(flagval.OneOf(&status, triage.ConflictPending, triage.ConflictResolved, triage.ConflictIgnored, anyStatus), "status", "which to show")
	return cmd
}

func (a *app) conflictsResolveCommand() *cobra.Command {
	var (
		req                  review.Resolve
		keep                 string
		both, ignore, reopen bool
	)
	cmd := &cobra.Command{
		Use:   "resolve ID",
		Short: "Keep one side, keep both, or ignore a contradiction",
		Long: "Keep one side, keep both, or ignore a contradiction. A chunk that is not kept is archived; its\n" +
			"file is not changed. Every ruling stays on record. The start of an ID is enough.",
		Example: "  dupcanon conflicts resolve 3fa9c1 --keep b --note 'Raised in 2.0'\n  dupcanon conflicts resolve 3fa9c1 --keep-both\n" +
			"  dupcanon conflicts resolve 3fa9c1 --reopen",
		Args: needs(1, 1, "the ID of one contradiction"),
		PreRunE: func(*cobra.Command, []string) error {
			given := 0
			for ruling, set := range map[triage.Ruling]bool{
				triage.KeepOne: keep != "" && keep != "both", triage.KeepBoth: both || keep == "both", triage.Ignore: ignore, triage.Reopen: reopen,
			} {
				if set {
					req.Ruling = ruling
					given++
				}
			}
			if given != 1 {
				return errors.New("resolve takes exactly one of --keep a, --keep b, --keep-both, --ignore and --reopen")
			}
			return nil
		},
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, args []string) error {
			all, sessions, err := a.contradictions(ctx, env)
			if err != nil {
				return err
			}
			id := strings.ToLower(strings.TrimSpace(args[0]))
			all = slices.DeleteFunc(all, func(c review.Contradiction) bool { return id == "" || !strings.HasPrefix(c.ID, id) })
			if len(all) != 1 {
				return fmt.Errorf("%s have an ID that starts with %q; `dupcanon conflicts list` shows the IDs", text.Count(len(all), "contradiction"), id)
			}
			c := all[0]
			req.Conflict, req.Kept = c.ID, map[string]int{"a": c.Number, "b": c.Target}[keep]
			outcome, err := sessions[c.Type].Resolve(ctx, req)
			switch {
			case err != nil:
				return err
			case !a.wantsJSON():
				a.say("%s", outcome.Message)
				return nil
			}
			if now := outcome.Board.Clusters.Rulings.Conflict(c.Pair); now != nil {
				c.Conflict = now
			}
			return a.printJSON(newConflictJSON(c))
		}),
	}
	flags := cmd.Flags()
	flags.Var(flagval.OneOf(&keep, "a", "b", "both"), "keep", "the side that holds")
	flags.BoolVar(&both, "keep-both", false, "both hold; they stay apart for good")
	flags.BoolVar(&ignore, "ignore", false, "they do not contradict each other")
	flags.BoolVar(&reopen, "reopen", false, "take back the ruling")
	flags.StringVar(&req.Note, "note", "", "`text` that says why")
	return cmd
}
