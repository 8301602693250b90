package triage

// Relation is how an item stands to a candidate.
type Relation string

// The relations. The first three are duplicate verdicts.
const (
	Equivalent    Relation = "equivalent"
	Subset        Relation = "subset" // the item adds nothing to the candidate
	Superset      Relation = "superset"
	Supersedes    Relation = "supersedes"
	Superseded    Relation = "superseded"
	Complementary Relation = "complementary"
	Contradictory Relation = "contradictory"
	Unrelated     Relation = "unrelated"
)

// Relations lists every relation.
func Relations() []Relation {
	return []Relation{Equivalent, Subset, Superset, Supersedes, Superseded, Complementary, Contradictory, Unrelated}
}

// IsDuplicate reports whether the relation makes the two items duplicates.
func (r Relation) IsDuplicate() bool { return r == Equivalent || r == Subset || r == Superset }

// Reversed is the relation as seen from the candidate.
func (r Relation) Reversed() Relation {
	switch r {
	case Subset:
		return Superset
	case Superset:
		return Subset
	case Supersedes:
		return Superseded
	case Superseded:
		return Supersedes
	default:
		return r
	}
}

// LocalProvider is the provider that judges by rules and calls no model.
const LocalProvider = "local"

// Judge identifies who gave a verdict. Verdicts are reused only for the same one.
type Judge struct {
	Provider      string
	Model         string
	PromptVersion int
}

// IsLocal reports whether this is the built-in judge.
func (j Judge) IsLocal() bool { return j.Provider == LocalProvider }

func (j Judge) String() string {
	if j.IsLocal() {
		return LocalProvider
	}
	return j.Provider + "/" + j.Model
}

// NoRival is the Lead of a candidate that had no rival.
const NoRival = 2.0

// Verdict is a judge's finding on one version of a pair, with the facts that
// the vetoes need, so that they can be applied without the texts.
type Verdict struct {
	Pair
	ItemHash   string
	TargetHash string
	Judge      Judge

	Relation   Relation
	Confidence float64 // in that relation
	Reason     string

	// Thin says that either item has too little left once boilerplate is gone.
	Thin bool
	// KindMismatch says that one is a bug report and the other a request.
	KindMismatch bool
	// Lead is the target's cosine less that of the best rival which was not
	// called a duplicate or, where the policy has one, less its MergeAbove.
	Lead float64
}

// RelationOf is the relation as seen from the given end of the pair.
func (v *Verdict) RelationOf(number int) Relation {
	if number == v.Number {
		return v.Relation
	}
	return v.Relation.Reversed()
}

// Veto is why a duplicate verdict is not sound.
type Veto string

// The vetoes.
const (
	VetoBelowMinEdge   Veto = "below_min_edge"
	VetoTargetNotOpen  Veto = "target_not_open"
	VetoThinReport     Veto = "thin_report"
	VetoKindMismatch   Veto = "kind_mismatch"
	VetoJudgeDisagrees Veto = "judge_disagrees"
	VetoGapTooSmall    Veto = "candidate_gap_too_small"
	VetoUnconfirmed    Veto = "unconfirmed"
	VetoNotSimilar     Veto = "not_similar_enough"
)

// Explain says in plain words what the veto means.
func (v Veto) Explain() string {
	switch v {
	case VetoBelowMinEdge:
		return "the judge is not confident enough to link them"
	case VetoTargetNotOpen:
		return "the target is no longer open"
	case VetoThinReport:
		return "one of them says too little once the template is removed"
	case VetoKindMismatch:
		return "one is a bug report and the other a request"
	case VetoJudgeDisagrees:
		return "asked the other way round, the judge did not call them duplicates"
	case VetoGapTooSmall:
		return "an item that is not a duplicate looks just as similar"
	case VetoUnconfirmed:
		return "only a model or a reviewer merges texts that are not identical"
	case VetoNotSimilar:
		return "they are not similar enough to merge without a review"
	default:
		return string(v)
	}
}

// Edge is an item's one accepted link to an item that it duplicates.
type Edge struct {
	Pair
	Confidence float64
	Judge      Judge
}

// Thresholds decide how much a verdict must show.
type Thresholds struct {
	MinEdge  float64 `json:"min_edge"`  // confidence to link two items
	MinGap   float64 `json:"min_gap"`   // cosine lead over rivals
	MinClose float64 `json:"min_close"` // confidence to propose a close
}

// DefaultThresholds are in force until someone sets others.
func DefaultThresholds() Thresholds {
	return Thresholds{MinEdge: 0.85, MinGap: 0.015, MinClose: 0.90}
}

// Setup is how a scope was last analysed. It is stored, so that everyone who
// opens the store sees one plan, whatever keys their own machine has.
type Setup struct {
	Retrieval Retrieval
	Embedder  string
	// Model is the judge whose verdicts take over from the local judge's. It is
	// zero until a model has given one.
	Model      Judge
	Thresholds Thresholds
}
