package analyze

import (
	"errors"
	"fmt"
	"sync/atomic"

	"dupcanon/llm"
	"dupcanon/pipeline"
)

// maxOutage is how many calls in a row may fail on the server's side, each
// after its retries, before the server is taken to be down.
const maxOutage = 16

// meter accounts for a stage's calls to a model.
type meter struct {
	budget *pipeline.Budget
	outage atomic.Int32
}

// call makes one call, and adds it to result. It tells the failure of the items
// in that call apart from an error that must stop the stage.
func (m *meter) call(result *pipeline.Result, do func() (llm.Usage, error)) (failure, stop error) {
	if err := m.budget.Spend(); err != nil {
		return nil, err
	}
	usage, err := do()
	result.Usage = result.Usage.Plus(pipeline.Usage{Calls: 1, InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens})

	modelErr, ok := errors.AsType[*llm.Error](err)
	switch {
	case err != nil && (!ok || modelErr.Fatal()):
		return nil, err
	case err == nil || (modelErr.Class != llm.ServerError && modelErr.Class != llm.TimedOut):
		m.outage.Store(0)
	case m.outage.Add(1) >= maxOutage:
		return nil, fmt.Errorf("%d calls in a row failed, the last with: %w", maxOutage, err)
	}
	return err, nil
}
