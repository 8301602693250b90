package analyze

import (
	"dupcanon/pipeline"
	"dupcanon/triage"
)

// Why a stage leaves an item out.
const (
	causeNotEmbedded = "not_embedded"
	causeStaleSet    = "stale_set"
)

// Advice says what to do about work that a stage left undone, or returns "".
func Advice(r pipeline.Report) string {
	switch {
	case r.Counts[pipeline.Skipped.Because(causeFailedCard)] > 0:
		return "Items whose card failed are left out. `dupcanon export cards` says why and `dupcanon analyze-intent` tries again; --source raw compares every item."
	case r.Counts[pipeline.Skipped.Because(causeNoCard)]+r.Counts[pipeline.Skipped.Because(causeStaleCard)] > 0:
		return "Items without a fresh card are left out. Run `dupcanon analyze-intent`."
	case r.Counts[cardsMade.Because(causeWithoutDiff)] > 0:
		return "Some cards were made without their diffs. With a GitHub login and after `dupcanon sync`, `dupcanon analyze-intent` adds them."
	case r.Counts[pipeline.Skipped.Because(causeStaleSet)] > 0:
		return "Some items were edited after their candidates were found. Run `dupcanon candidates`, or judge with --allow-stale."
	case r.Counts[pipeline.Skipped.Because(causeNotEmbedded)] > 0:
		return "Some items have no vector for their current text. Run `dupcanon embed`."
	case r.Model == string(triage.Vector) && 2*r.Counts[emptySets] > r.Counts[pipeline.SetsBuilt]:
		return "Most items got no candidate. This model's cosines may run low: try a lower --min-score."
	case r.Status == pipeline.StatusCapped:
		return "The cap on model calls was reached. Run again to go on where it stopped."
	default:
		return ""
	}
}
