package ingest

import (
	"io"

	"dupcanon/pipeline/ingest/internal/itemfile"
	"dupcanon/triage"
)

// ReadItems reads issues and pull requests from JSON or JSON Lines, gzipped or
// not, as the REST API, gh's --json flag or "export items" print them. Items
// come in the file's order, repeats included; one that does not show its type
// is an issue. An error names the file by name, the line and the cause.
//
// A record may have 32 MiB and 64 levels, and a file 1 GiB once decompressed.
func ReadItems(name string, r io.Reader) ([]triage.Item, error) {
	entries, err := itemfile.Read(name, r, itemfile.DefaultLimits())
	if err != nil {
		return nil, err
	}
	items := make([]triage.Item, len(entries))
	for i := range entries {
		items[i] = entries[i].Item
	}
	return items, nil
}
