package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"dupcanon/cli/internal/flagval"
	"dupcanon/pipeline"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
)

type decisionJSON struct {
	Type     triage.ItemType    `json:"type"`
	Decision triage.Action      `json:"decision"`
	Number   int                `json:"number"`
	Of       *int               `json:"of"`
	Row      *rowJSON           `json:"row"`
	Blocked  *triage.SkipReason `json:"blocked"`
	Disputed bool               `json:"disputed"`
	Message  string             `json:"message"`
}

// actionFlags are decide's flags, of which exactly one is set.
type actionFlags map[triage.Action]*bool

func (f actionFlags) action() (triage.Action, error) {
	var chosen []triage.Action
	for action, set := range f {
		if *set {
			chosen = append(chosen, action)
		}
	}
	if len(chosen) != 1 {
		return "", errors.New("decide takes exactly one of --accept, --reject, --skip, --pin and --undo")
	}
	return chosen[0], nil
}

func (a *app) decideCommand() *cobra.Command {
	var (
		action         triage.Action
		number, target int
		actions        actionFlags
		settle         bool
	)
	cmd := &cobra.Command{
		Use:   "decide [N]",
		Short: "Accept, reject or skip a pair, pin a canonical, or undo",
		Example: "  dupcanon decide 812 --of 97 --accept   # #812 is a duplicate of #97\n" +
			"  dupcanon decide 97 --pin\n  dupcanon decide --undo",
		Args: func(_ *cobra.Command, args []string) (err error) {
			if action, err = actions.action(); err != nil {
				return err
			}
			switch {
			case settle && (action == triage.Undo || action == triage.Pin):
				return errors.New("--settle goes with --accept, --reject or --skip")
			case action == triage.Undo && (len(args) > 0 || target != 0):
				return errors.New("--undo takes no item: it undoes your latest decision")
			case action == triage.Undo:
				return nil
			case len(args) != 1:
				return fmt.Errorf("--%s takes the number of one item", action)
			case action == triage.Pin && target != 0:
				return errors.New("--pin takes no --of: it makes the item the canonical of its cluster")
			case action != triage.Pin && target == 0:
				return fmt.Errorf("--%s needs --of M, the item that it may duplicate", action)
			case flagval.Number(&number).Set(args[0]) != nil:
				return fmt.Errorf("%q is not the number of an item", args[0])
			}
			return nil
		},
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error {
			outcome, err := a.decide(ctx, env, action, triage.Pair{Number: number, Target: target}, settle)
			if err != nil {
				return err
			}
			if outcome.Disputed {
				defer a.tell("To have the last word on it, decide the pair with --settle.")
			}
			if !a.wantsJSON() {
				a.say("%s", outcome.Message)
				return nil
			}
			d := outcome.Decisions[0]
			out := decisionJSON{Type: d.Type, Decision: d.Action, Number: d.Number, Of: orNull(d.Target), Blocked: orNull(outcome.Blocked),
				Disputed: outcome.Disputed, Message: outcome.Message}
			if outcome.Row != nil {
				out.Row = new(newRowJSON(*outcome.Row))
			}
			return a.printJSON(out)
		}),
	}
	flags := cmd.Flags()
	flags.Var(flagval.Number(&target), "of", "the item that N may be a duplicate of")
	flags.BoolVar(&settle, "settle", false, "overrule what others decided on the pair; without it, differing from them is a dispute")
	actions = actionFlags{
		triage.Accept: flags.Bool("accept", false, "N is a duplicate of it"),
		triage.Reject: flags.Bool("reject", false, "N is not a duplicate of it"),
		triage.Skip:   flags.Bool("skip", false, "keep the pair out of plans until undone"),
		triage.Pin:    flags.Bool("pin", false, "make N the canonical of its cluster"),
		triage.Undo:   flags.Bool("undo", false, "take back your latest decision"),
	}
	return cmd
}

func (a *app) decide(ctx context.Context, env *pipeline.Env, action triage.Action, pair triage.Pair, settle bool) (review.Outcome, error) {
	open := func(t triage.ItemType) (*review.Session, error) {
		return review.Open(ctx, env, review.Options{Scope: triage.Scope{Type: t, Source: a.source}})
	}
	if action == triage.Undo {
		t, err := review.LastDecidedType(ctx, env, a.everyType())
		if err != nil {
			return review.Outcome{}, err
		}
		session, err := open(t)
		if err != nil {
			return review.Outcome{}, err
		}
		return session.Undo(ctx, triage.ViaScript)
	}

	var (
		choice review.Choice
		err    error
	)
	if choice.Item, err = a.find(ctx, env, pair.Number); err == nil && action != triage.Pin {
		choice.Target, err = a.find(ctx, env, pair.Target)
	}
	if err != nil {
		return review.Outcome{}, err
	}
	if a.itemType != allTypes && a.itemType != choice.Item.Type {
		return review.Outcome{}, fmt.Errorf("#%d is no %s; leave out --type", pair.Number, a.itemType.Policy().Noun)
	}
	session, err := open(choice.Item.Type)
	if err != nil {
		return review.Outcome{}, err
	}
	req := review.Request{Action: action, Via: triage.ViaScript, Choices: []review.Choice{choice}}
	if settle {
		req.Shown = session.Board().Latest()
	}
	return session.Decide(ctx, req)
}
