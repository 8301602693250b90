package cli

import (
	"context"
	"errors"
	"math"

	"github.com/spf13/cobra"

	"dupcanon/cli/internal/flagval"
	"dupcanon/cli/internal/settings"
	"dupcanon/pipeline"
	"dupcanon/pipeline/measure"
	"dupcanon/pipeline/review"
	"dupcanon/triage"
	"dupcanon/tui"
)

// labelFlags are label's flags.
type labelFlags struct {
	exportTo, importFrom string
	undo, second         bool
	size, seed           int
	minClose             float64
	theme                tui.Theme
}

func (f *labelFlags) start() measure.StartOptions {
	return measure.StartOptions{SecondOpinion: f.second, Size: f.size, Seed: int64(f.seed)}
}

func (a *app) labelCommand() *cobra.Command {
	var f labelFlags
	cmd := &cobra.Command{
		Use:   "label",
		Short: "Label a random sample of the proposed closes, blind",
		Long: "Label a random sample of the proposed closes, seeing only the two texts. The labels measure\n" +
			"the judge's precision; at 90% of 100 or more, closes that nobody reviewed can be signed.\n" +
			"An answer also accepts or rejects its pair. An unfinished sample is resumed, never replaced.",
		Example: "  dupcanon label                       # in the workbench\n" +
			"  dupcanon label --export labels.csv   # write yes, no or unsure in the label column, then\n" +
			"  dupcanon label --import labels.csv",
		Args: cobra.NoArgs,
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error {
			if f.exportTo == "" && f.importFrom == "" && !f.undo {
				return a.labelInWorkbench(ctx, env, &f)
			}
			labellings, err := a.labellings(ctx, env, f.minClose)
			switch {
			case err != nil:
				return err
			case f.undo:
				return a.undoLabel(ctx, labellings)
			case f.importFrom != "":
				return a.importLabels(ctx, labellings, f.importFrom)
			default:
				return a.exportLabels(ctx, labellings, &f)
			}
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.exportTo, "export", "", "write the sample to a CSV `file`, or with - to standard output")
	flags.StringVar(&f.importFrom, "import", "", "read your answers from a CSV `file`, or with - from standard input")
	flags.BoolVar(&f.undo, "undo", false, "take back your latest answer")
	flags.BoolVar(&f.second, "second-opinion", false, "label a finished sample that someone else labelled")
	flags.Var(flagval.Count(&f.size, measure.DefaultSampleSize, 1, measure.MaxSampleSize), "size", "pairs in a new sample, without its near misses")
	flags.Var(flagval.Count(&f.seed, 0, 1, math.MaxInt32), "seed", "the seed of a new sample (default: a random one)")
	addMinClose(flags, &f.minClose)
	addTheme(flags, &f.theme)
	cmd.MarkFlagsMutuallyExclusive("export", "import", "undo")
	cmd.MarkFlagsMutuallyExclusive("second-opinion", "undo")
	return cmd
}

func (a *app) labelInWorkbench(ctx context.Context, env *pipeline.Env, f *labelFlags) error {
	if !a.hasTerminal() || a.wantsJSON() {
		return errors.New("labelling needs a terminal and prints no JSON; otherwise use --export FILE.csv and --import FILE.csv")
	}
	if _, err := env.Stored(ctx); err != nil {
		return err
	}
	// The workbench can run the pipeline and sign, and must do so with the usual models and keys.
	t := newTuning()
	if err := t.choose(ctx, env); err != nil {
		return err
	}
	opts := tui.Options{
		Label: new(f.start()), Analyze: t.options(), Theme: f.theme,
		Key: settings.Key.Get(), AllowedSigners: settings.AllowedSigners.Get(),
	}
	opts.Analyze.MinClose = f.minClose
	return a.workbench(ctx, env, opts)
}

func (a *app) labellings(ctx context.Context, env *pipeline.Env, minClose float64) ([]*measure.Labelling, error) {
	scopes, err := a.filledScopes(ctx, env)
	if err != nil {
		return nil, err
	}
	labellings := make([]*measure.Labelling, len(scopes))
	for i, scope := range scopes {
		session, err := review.Open(ctx, env, review.Options{Scope: scope, MinClose: minClose})
		if err != nil {
			return nil, err
		}
		if labellings[i], err = measure.NewLabelling(ctx, env, session); err != nil {
			return nil, err
		}
	}
	return labellings, nil
}

type labelJSON struct {
	Number    int           `json:"number"`
	Canonical int           `json:"canonical"`
	Label     triage.Answer `json:"label"`
	Note      string        `json:"note"`
	By        string        `json:"by"`
}

func newLabelJSON(l triage.Label) labelJSON {
	return labelJSON{l.Number, l.Target, l.Answer, l.Note, l.By}
}

func (a *app) undoLabel(ctx context.Context, labellings []*measure.Labelling) error {
	label, err := measure.UndoLatest(ctx, labellings)
	if err != nil {
		return err
	}
	if a.wantsJSON() {
		return a.printJSON(newLabelJSON(label))
	}
	a.say("Took back %q on %s.", label.Answer.Words(), label.Pair)
	return nil
}
