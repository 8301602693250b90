package cli

import "dupcanon/triage"

type rowJSON struct {
	Number     int                `json:"number"`
	Canonical  int                `json:"canonical"`
	Action     triage.RowAction   `json:"action"`
	SkipReason *triage.SkipReason `json:"skip_reason"`
	Review     *triage.Review     `json:"review"`
}

func newRowJSON(r triage.Row) rowJSON {
	return rowJSON{r.Number, r.Canonical, r.Action, orNull(r.SkipReason), orNull(r.Review)}
}
