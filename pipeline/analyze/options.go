package analyze

import (
	"cmp"

	"dupcanon/pipeline"
	"dupcanon/triage"
)

// What Options come to where they are zero.
const (
	DefaultK            = 8
	DefaultEmbedBatch   = 32
	DefaultEmbedWorkers = 2
	DefaultJudgeWorkers = 4
	// DefaultMinScore is the floor on the cosine of Gemini's embeddings. Other
	// models' cosines run on other scales, where it could empty every set, so
	// they get no floor unless one is asked for.
	DefaultMinScore = 0.75
)

// Options tune the stages. The zero value gives the defaults.
type Options struct {
	// Retrieval defaults to hybrid once embeddings exist, and to lexical before.
	Retrieval triage.Retrieval
	K         int
	MinScore  *float64
	// Include is the states that candidates may be in, and SourceState those of
	// the items that get candidates. Both default to open.
	Include     triage.StateFilter
	SourceState triage.StateFilter
	// EarlierOnly considers only what existed on the day each item was filed.
	EarlierOnly bool

	// CardState is the states of the items that get intent cards. It defaults to
	// the two above for a model, and to all for the local extractor.
	CardState triage.StateFilter
	// RemakeCards replaces fresh cards too.
	RemakeCards bool
	// NoDiffs makes the cards of pull requests without asking GitHub.
	NoDiffs bool

	// MinEdge and MinGap are remembered for the scope; nil keeps what it has.
	MinEdge *float64
	MinGap  *float64
	// MinClose is for the board that the analysis ends with.
	MinClose float64
	// Rejudge asks again where there is a verdict, and picks the edges afresh.
	Rejudge bool
	// AllowStale judges sets that were made before their item was edited.
	AllowStale bool

	EmbedBatch   int
	EmbedWorkers int
	JudgeWorkers int
	Budget       *pipeline.Budget
}

func (o Options) withDefaults() Options {
	o.K = cmp.Or(o.K, DefaultK)
	o.Include = cmp.Or(o.Include, triage.OnlyOpen)
	o.SourceState = cmp.Or(o.SourceState, triage.OnlyOpen)
	o.EmbedBatch = cmp.Or(o.EmbedBatch, DefaultEmbedBatch)
	o.EmbedWorkers = cmp.Or(o.EmbedWorkers, DefaultEmbedWorkers)
	o.JudgeWorkers = cmp.Or(o.JudgeWorkers, DefaultJudgeWorkers)
	return o
}
