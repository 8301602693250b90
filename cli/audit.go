package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"dupcanon/cli/internal/flagval"
	"dupcanon/llm"
	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/triage"
	"dupcanon/triage/text"
)

const (
	defaultAuditSize = 100
	maxAuditSize     = 5000
	defaultAuditSeed = 42
)

type auditJSON struct {
	ID            string             `json:"audit_id"`
	Type          triage.ItemType    `json:"type"`
	Source        triage.Source      `json:"source"`
	Cheap         string             `json:"cheap"`
	Strong        string             `json:"strong"`
	Seed          int                `json:"seed"`
	MinEdge       float64            `json:"min_edge"`
	Sets          int                `json:"sets"`
	Unanswered    int                `json:"unanswered_sets"`
	Agreement     triage.Agreement   `json:"agreement"`
	Disagreements []disagreementJSON `json:"disagreements"`
}

type disagreementJSON struct {
	Number    int            `json:"number"`
	Candidate int            `json:"candidate"`
	Cheap     triage.Opinion `json:"cheap"`
	Strong    triage.Opinion `json:"strong"`
}

func (a *app) auditCommand() *cobra.Command {
	var (
		t      = newTuning()
		strong modelChoice
		opts   analyze.AuditOptions
		last   bool
	)
	cmd := &cobra.Command{
		Use:   "judge-audit",
		Short: "Have a cheap and a strong model judge one sample, and list where they differ",
		Long: "Have a cheap and a strong model judge one random sample of the candidate sets, and list where\n" +
			"they differ. The audit is stored for `dupcanon compare`. It makes no verdict and no edge.",
		Example: "  dupcanon judge-audit --strong-model NAME --sample-size 200\n  dupcanon judge-audit --cheap-provider local --strong-provider gemini\n  dupcanon judge-audit --last",
		Args:    cobra.NoArgs,
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) (err error) {
			if last {
				return a.printLastAudits(ctx, env)
			}
			if opts.Cheap, opts.Strong, err = t.auditors(ctx, strong); err != nil {
				return err
			}
			var audits []*triage.Audit
			reports, err := a.eachAnalysis(ctx, env, t, func(an *analyze.Analysis) ([]pipeline.Report, error) {
				audit, report, err := an.Audit(ctx, opts)
				if audit != nil {
					audits = append(audits, audit)
				}
				return one(report, err)
			})
			if len(audits) == 0 {
				return cmp.Or(err, itemFailures(env, reports...),
					fmt.Errorf("no candidate set was audited: run `dupcanon candidates --source %s` first", a.source))
			}
			return cmp.Or(a.printAudits(newStagesJSON(env, reports), audits), err, itemFailures(env, reports...))
		}),
	}
	flags := cmd.Flags()
	t.judge.addFlags(flags, "cheap-", "is audited")
	strong.addFlags(flags, "strong-", "audits")
	flags.Lookup("cheap-provider").Usage = "who is audited (default: the usual judge)"
	flags.Lookup("strong-provider").Usage = "who audits (default: the cheap judge's provider)"
	flags.Var(flagval.Count(&opts.Size, defaultAuditSize, 1, maxAuditSize), "sample-size", "candidate sets of each type; each takes a call to both models")
	flags.Var(flagval.Count(&opts.Seed, defaultAuditSeed, 0, math.MaxInt32), "seed", "the same seed draws the same items")
	flags.Var(flagval.Fraction(&t.opts.MinEdge), "min-edge", "confidence at which an answer counts as duplicate (default: the repository's)")
	flags.Var(flagval.Count(&t.opts.JudgeWorkers, analyze.DefaultJudgeWorkers, 1, maxWorkers), "workers", "calls at once")
	flags.BoolVar(&last, "last", false, "print the stored audit, and call no model")
	t.addMaxCalls(flags)
	return cmd
}

// auditors returns the usual judge, as the flags amend it, and the strong one.
func (m *models) auditors(ctx context.Context, strong modelChoice) (_, _ llm.Generator, err error) {
	if strong.provider == "" && strong.model == "" {
		return nil, nil, errors.New("judge-audit needs a second judge: name it with --strong-model, and --strong-provider if that differs")
	}
	cheap, err := m.judgeChoice()
	if err != nil {
		return nil, nil, err
	}
	if cheap.provider != localProvider && (strong.provider == "" || strong.provider == cheap.provider) {
		strong.provider, strong.baseURL = cheap.provider, cmp.Or(strong.baseURL, cheap.baseURL)
	}
	cheapJudge, err := cheap.generator(ctx, "cheap-")
	if err != nil {
		return nil, nil, err
	}
	strongJudge, err := strong.generator(ctx, "strong-")
	return cheapJudge, strongJudge, err
}

func (a *app) printLastAudits(ctx context.Context, env *pipeline.Env) error {
	repo, err := env.Stored(ctx)
	if err != nil {
		return err
	}
	var audits []*triage.Audit
	for _, scope := range a.scopes() {
		audit, err := repo.Audits.Latest(ctx, scope)
		if err != nil {
			return err
		}
		if audit != nil {
			audits = append(audits, audit)
		}
	}
	if len(audits) == 0 {
		return fmt.Errorf("there is no audit of the %s source yet: run judge-audit without --last", a.source)
	}
	return a.printAudits(newStagesJSON(env, nil), audits)
}

func (a *app) printAudits(stages stagesJSON, audits []*triage.Audit) error {
	out := make([]auditJSON, len(audits))
	for i, audit := range audits {
		table, disputed := audit.Agreement()
		out[i] = auditJSON{audit.ID, audit.Scope.Type, audit.Scope.Source, audit.Cheap, audit.Strong, audit.Seed, audit.MinEdge,
			audit.Sets, audit.Unanswered, table, []disagreementJSON{}}
		for _, p := range disputed {
			out[i].Disagreements = append(out[i].Disagreements, disagreementJSON{p.Number, p.Target, p.Cheap, p.Strong})
		}
	}
	if a.wantsJSON() {
		return a.printJSON(struct {
			stagesJSON
			Audits []auditJSON `json:"audits"`
		}{stages, out})
	}
	for i, audit := range out {
		if i > 0 {
			a.say("")
		}
		if err := a.printAudit(audit); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) printAudit(audit auditJSON) error {
	a.say("Audit %s: %s of %s (%s, seed %d). Cheap is %s, and strong is %s.",
		audit.ID, text.Count(audit.Sets, "candidate set"), audit.Type.Plural(), audit.Source, audit.Seed, audit.Cheap, audit.Strong)
	if audit.Unanswered > 0 {
		a.say("Left out, for want of an answer from both: %s.", text.Count(audit.Unanswered, "set"))
	}
	a.say("A duplicate is a pair that is called one with a confidence of %g or more.\n", audit.MinEdge)
	t := audit.Agreement
	err := a.table(nil, [][]string{
		{"", "strong: duplicate", "strong: not"},
		{"cheap: duplicate", strconv.Itoa(t.Both), strconv.Itoa(t.CheapOnly)},
		{"cheap: not", strconv.Itoa(t.StrongOnly), strconv.Itoa(t.Neither)},
	})
	if err != nil || len(audit.Disagreements) == 0 {
		return err
	}
	a.say("\nDisagreements:")
	var rows [][]string
	for _, d := range audit.Disagreements {
		row := func(pair, who string, o triage.Opinion) []string {
			return []string{pair, who, fmt.Sprintf("%s %.2f", o.Relation, o.Confidence), o.Reason}
		}
		rows = append(rows, row(ref(d.Number)+" "+ref(d.Candidate), "cheap", d.Cheap), row("", "strong", d.Strong))
	}
	return a.table(nil, rows)
}
