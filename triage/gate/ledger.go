// Package gate holds the rules of blind labelling: how a sample is drawn, which
// labels are evidence, and when the evidence lets unreviewed closes be signed.
package gate

import (
	"slices"

	"dupcanon/triage"
	"dupcanon/triage/judge"
)

// BindingOf names what makes a scope's proposals now.
func BindingOf(facts *triage.Facts) triage.Binding {
	judges := judge.InForce(facts.Setup)
	return triage.Binding{
		Scope: facts.Scope, Retrieval: facts.Setup.Retrieval, Embedder: facts.Setup.Embedder, Judge: judges[len(judges)-1],
	}
}

// Ledger is the samples of one item type, oldest first, with the labels on them.
type Ledger struct {
	Samples []triage.Sample
	byPair  map[triage.Pair][]triage.Label // by Pair.Key
}

// NewLedger indexes labels, which come in order and without the withdrawn ones.
func NewLedger(samples []triage.Sample, labels []triage.Label) *Ledger {
	l := &Ledger{Samples: samples, byPair: make(map[triage.Pair][]triage.Label, len(labels))}
	for _, label := range labels {
		l.byPair[label.Key()] = append(l.byPair[label.Key()], label)
	}
	return l
}

// Of returns the labels on any version of a pair, oldest first.
func (l *Ledger) Of(p triage.Pair) []triage.Label { return l.byPair[p.Key()] }

// On returns the labels that answer a pair of a sample, oldest first. A label is
// about two texts, not about a judge, so one given in another sample on the same
// texts answers it too: nobody is asked twice, and nobody gets a second try.
func (l *Ledger) On(s *triage.Sample, p triage.SampledPair) []triage.Label {
	var labels []triage.Label
	for _, label := range l.Of(p.Pair) {
		if label.Sample == s.ID || sameTexts(label, p) {
			labels = append(labels, label)
		}
	}
	return labels
}

func sameTexts(label triage.Label, p triage.SampledPair) bool {
	if label.Pair != p.Pair {
		label.ItemHash, label.TargetHash = label.TargetHash, label.ItemHash
	}
	return label.ItemHash == p.ItemHash && label.TargetHash == p.TargetHash
}

// By returns a labeller's latest answer on a pair of a sample.
func (l *Ledger) By(user string, s *triage.Sample, p triage.SampledPair) (triage.Label, bool) {
	for _, label := range slices.Backward(l.On(s, p)) {
		if label.By == user {
			return label, true
		}
	}
	return triage.Label{}, false
}

// unanswered returns the pairs of a sample that nobody has answered.
func (l *Ledger) unanswered(s *triage.Sample) []triage.SampledPair {
	return slices.DeleteFunc(slices.Clone(s.Pairs), func(p triage.SampledPair) bool { return len(l.On(s, p)) > 0 })
}

// unansweredBy returns the pairs of a sample that one labeller has not answered.
func (l *Ledger) unansweredBy(user string, s *triage.Sample) []triage.SampledPair {
	return slices.DeleteFunc(slices.Clone(s.Pairs), func(p triage.SampledPair) bool {
		_, answered := l.By(user, s, p)
		return answered
	})
}

// Unfinished returns the binding's sample that still lacks answers, or nil.
// There is at most one, whatever the thresholds: no other is drawn beside it, so
// a sample that is going badly cannot be left aside.
func (l *Ledger) Unfinished(b triage.Binding) *triage.Sample {
	for i := range l.Samples {
		if s := &l.Samples[i]; s.Binding == b && l.finishedAt(s) == 0 {
			return s
		}
	}
	return nil
}

// Finished returns the binding's samples in which every pair has an answer.
func (l *Ledger) Finished(b triage.Binding) []*triage.Sample {
	var finished []*triage.Sample
	for i := range l.Samples {
		if s := &l.Samples[i]; s.Binding == b && l.finishedAt(s) != 0 {
			finished = append(finished, s)
		}
	}
	return finished
}

// finishedAt is the Seq of the label that finished a sample, or 0.
func (l *Ledger) finishedAt(s *triage.Sample) int64 {
	var last int64
	for _, p := range s.Pairs {
		labels := l.On(s, p)
		if len(labels) == 0 {
			return 0
		}
		last = max(last, labels[0].Seq)
	}
	return last
}

// Final returns, by Seq, a labeller's labels that can no longer be taken back,
// because their result can be seen: those that went to finish a sample, and
// those of a second opinion once it is complete.
func (l *Ledger) Final(user string) map[int64]bool {
	final := make(map[int64]bool)
	for i := range l.Samples {
		s := &l.Samples[i]
		finishedAt := l.finishedAt(s)
		if finishedAt == 0 {
			continue
		}
		complete := len(l.unansweredBy(user, s)) == 0
		for _, p := range s.Pairs {
			settled := complete
			for _, label := range l.On(s, p) {
				if label.By == user && (settled || label.Seq <= finishedAt) {
					final[label.Seq], settled = true, true
				}
			}
		}
	}
	return final
}
