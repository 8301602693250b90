package triage

// Gate says whether blind labels show a judge's proposals to be precise enough
// for signing closes that nobody reviewed.
type Gate struct {
	Met bool
	// Labelled counts the distinct proposed closes in the evidence, and Correct
	// those that every labeller called a duplicate.
	Labelled int
	Correct  int
	// Missing says in plain words why the gate is not met.
	Missing string

	Repo Repo
	Binding
	// Thresholds are those at which the evidence was weighed.
	Thresholds Thresholds
	// Samples holds the ids of the finished samples behind it, oldest first.
	Samples []string
}

// Binding is what made a set of proposals. Evidence on one binding says nothing
// about another.
type Binding struct {
	Scope     Scope
	Retrieval Retrieval
	Embedder  string
	// Judge is the only one whose proposals the evidence vouches for. Beside a
	// model's, a plan may hold some of the local judge's.
	Judge Judge
}
