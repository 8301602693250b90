package triage

// Retrieval is a way of finding candidates.
type Retrieval string

// The retrieval modes.
const (
	Lexical Retrieval = "lexical"
	Vector  Retrieval = "vector"
	Hybrid  Retrieval = "hybrid"
)

// Recipe is how a candidate set was made. A set with another recipe than the
// one asked for is made again.
type Recipe struct {
	Retrieval   Retrieval
	Embedder    string // identifies the vectors; empty for lexical retrieval
	K           int
	MinScore    float64 // floor on the embedding cosine
	Include     StateFilter
	EarlierOnly bool
	// Version is that of the retrieval code.
	Version int
	// Partial marks a set made before the first sync had fetched every item.
	Partial bool
}

// Candidate is an item that retrieval found for another.
type Candidate struct {
	Number int
	// Score ranks the candidates of one set.
	Score float64
	// Cosine is that of the embeddings, or the lexical one without them.
	Cosine float64
}

// CandidateSet is what retrieval found for one version of one item, best first.
type CandidateSet struct {
	Number     int
	TextHash   string // of the item when the set was made
	Recipe     Recipe
	Candidates []Candidate
	// History holds closed look-alikes. They are kept apart because they would
	// otherwise take most of the slots.
	History []Candidate
}
