package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"dupcanon/pipeline"
	"dupcanon/pipeline/analyze"
	"dupcanon/pipeline/status"
	"dupcanon/triage"
	"dupcanon/triage/text"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Show how far the work has come, and the next step",
		Example: "  dupcanon status -R OWNER/REPO",
		Args:    cobra.NoArgs,
		RunE: a.withEnv(func(ctx context.Context, env *pipeline.Env, _ []string) error {
			if err := new(models).choose(ctx, env); err != nil {
				return err
			}
			scopes, err := a.filledScopes(ctx, env)
			if err != nil {
				return err
			}
			s, err := status.Read(ctx, env, scopes)
			if err != nil {
				return err
			}
			if a.wantsJSON() {
				return a.printJSON(newStatusJSON(env, s, a.nextCommand(env, s.Next)))
			}
			a.printStatus(env, s)
			return nil
		}),
	}
}

func (a *app) printStatus(env *pipeline.Env, s status.Status) {
	a.say("%s", env.Repo)
	if s.Maintainers.Known() {
		a.field("maintainers", "%d, from the %s", len(s.Maintainers.Logins), s.Maintainers.Origin)
	} else if len(s.Scopes) > 0 || s.Documents == nil {
		a.field("maintainers", "unknown, so nothing can be closed")
	}
	for _, u := range s.Usage {
		tokens := "not reported" // Gemini does not count those that it embeds
		if u.InputTokens+u.OutputTokens > 0 {
			tokens = fmt.Sprintf("%d in and %d out", u.InputTokens, u.OutputTokens)
		}
		a.field("tokens", "%s, in %s to %s", tokens, text.Count(u.Calls, "call"), u.Model)
	}
	for _, scope := range s.Scopes {
		a.printScopeStatus(scope)
	}
	if d := s.Documents; d != nil {
		a.say("\ndocuments: %d, with %s, of which %d are canonical", d.Documents, text.Count(d.Passages, "passage"), d.Canonicals)
		a.field("review", "%d to decide, %s pending", d.ToReview, text.Count(d.Contradictions[triage.ConflictPending], "contradiction"))
	}
	a.say("\nNext: %s\n  %s", s.Next.Why, a.nextCommand(env, s.Next))
}

func (a *app) field(name, format string, args ...any) {
	a.say("  %-12s %s", name, fmt.Sprintf(format, args...))
}

func (a *app) printScopeStatus(s status.Scope) {
	a.say("\n%s: %d open, %d closed", s.Scope.Type.Plural(), s.Items.Open, s.Items.Closed+s.Items.Gone)
	if s.SyncedAt.IsZero() {
		a.field("sync", "never finished")
	} else {
		a.field("sync", "%s", s.SyncedAt.Local().Format(time.DateTime))
	}
	a.field("analysis", "%s", describeFreshness(s.Freshness))
	if setup := s.Setup; setup.Retrieval != "" {
		judge := triage.LocalProvider
		if setup.Model != (triage.Judge{}) {
			judge = setup.Model.String()
		}
		a.field("made by", "%s retrieval on the %s source, and the %s judge", setup.Retrieval, s.Scope.Source, judge)
	}
	for _, f := range s.Failures {
		a.field("failed", "%s in %s, such as #%d: %s", text.Count(f.Items, "item"), f.Stage, f.First.Number, f.First.Message)
	}
	a.field("review", "%d to decide, %d decided, %d perhaps already fixed", s.Queue, s.Decided, s.AlreadyFixed)
	if s.Disputed > 0 {
		a.field("disputed", "%s on which reviewers differ", text.Count(s.Disputed, "pair"))
	}
	if s.Contradictions > 0 {
		a.field("conflicts", "%s pending", text.Count(s.Contradictions, "contradiction"))
	}
	if s.Plan.Closes == 0 {
		a.field("plan", "no closes")
	} else {
		a.field("plan", "%s: %s", text.Count(s.Plan.Closes, "close"), s.Plan.Breakdown())
	}
	if gate := s.Plan.Gate; gate.Met {
		a.field("gate", "met: %d of %d labelled closes were right", gate.Correct, gate.Labelled)
	} else {
		a.field("gate", "not met: %s", gate.Missing)
	}
	if signed := s.Signed; signed != nil {
		a.field("signed", "run %s by %s, with %s left to apply", signed.Run.ID, signed.By, text.Count(signed.Left, "close"))
	}
	for _, sequel := range s.Aftermath {
		a.field("aftermath", "#%d, closed into #%d, %s", sequel.Closure.Number, sequel.Closure.Target, sequel.What)
	}
}

func describeFreshness(f analyze.Freshness) string {
	if f.UpToDate() {
		return "up to date"
	}
	var parts []string
	for _, left := range []struct {
		items int
		what  string
	}{{f.ToExtract, "a card"}, {f.ToEmbed, "a vector"}, {f.ToRetrieve, "candidates"}, {f.ToJudge, "verdicts"}} {
		if left.items > 0 {
			parts = append(parts, fmt.Sprintf("%d without %s", left.items, left.what))
		}
	}
	return strings.Join(parts, ", ")
}

func (a *app) nextCommand(env *pipeline.Env, next status.Step) string {
	switch next.Kind {
	case status.NameMaintainers:
		return a.commandFor(env, "run --no-sync --maintainers FILE")
	case status.Apply:
		return a.commandFor(env, "apply-close --close-run "+next.RunID)
	case status.Sign:
		return a.commandFor(env, "plan-close --accepted-only")
	case status.SignAll:
		return a.commandFor(env, "plan-close")
	case status.ReviewDocuments:
		return a.asTyped("dupcanon --type doc -R " + env.Repo.String())
	case status.ExportDocuments:
		return a.commandFor(env, "docs export")
	case status.Review:
		return a.commandFor(env, "")
	default:
		return a.commandFor(env, "run")
	}
}
