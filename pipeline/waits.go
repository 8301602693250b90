package pipeline

import (
	"context"
	"errors"
	"time"

	"dupcanon/ghclient"
)

const stageConnect StageName = "connect"

// ShowWaits runs a request that belongs to no task. It shows as a stage only
// if it has to wait, which the first request after a spent quota does for long.
func ShowWaits[T any](ctx context.Context, env *Env, ask func(context.Context) (T, error)) (T, error) {
	if env.Progress == nil {
		return ask(ctx)
	}
	report := Report{Stage: stageConnect, Counts: Counts{}, Started: env.Now()}
	answer, err := ask(ghclient.WithWaitNotice(ctx, func(until time.Time, why string) {
		report.Status = StatusRunning
		env.Progress(Progress{Report: report, WaitUntil: until, WaitReason: why})
	}))
	if report.Status == "" {
		return answer, err
	}
	switch {
	case errors.Is(err, context.Canceled):
		report.Status = StatusCancelled
	case err != nil:
		report.Status = StatusFailed
	default:
		report.Status = StatusDone
	}
	report.Elapsed = env.Now().Sub(report.Started)
	env.Progress(Progress{Report: report})
	return answer, err
}
