package closing_test

import (
	"fmt"
	"slices"
	"strings"

	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/triage"
)

type activity int

const (
	idle activity = iota
	applying
	undoing
)

// witness judges each write as it reaches GitHub. It goes by the sandbox and by
// its own notes, and uses none of the rules that it is there to test.
type witness struct {
	*world
	doing activity
	run   triage.CloseRun
	// vetted is the item whose writes are under way. What people do between its
	// check and its last write no program could know.
	vetted int

	maintainers []sandbox.Collaborator
	decisions   []triage.Decision
	// overruled holds the pairs that were closed and reopened, and not accepted since.
	overruled map[triage.Pair]bool
	// closedBy holds the items that are closed because dupcanon closed them.
	closedBy map[int]triage.Closure
	// said holds dupcanon's comments on each item since it was last reopened.
	said map[int][]string
	// ambiguous holds the items that someone else closed after dupcanon's comment.
	ambiguous map[int]bool
	// onItsWay holds the items with a comment that GitHub has refused, and will yet make.
	onItsWay map[int]bool
	// everClosed holds the items that have been closed by dupcanon, or ambiguously.
	everClosed map[int]bool
	closes     []triage.Closure
	noted      int // writes
}

func newWitness(w *world) *witness {
	return &witness{
		world: w, maintainers: []sandbox.Collaborator{{Login: "keeper", Permission: ghclient.PermissionWrite}},
		overruled: map[triage.Pair]bool{}, closedBy: map[int]triage.Closure{}, said: map[int][]string{}, ambiguous: map[int]bool{},
		onItsWay: map[int]bool{}, everClosed: map[int]bool{},
	}
}

// violation opens each of the witness's reports.
const violation = "violation: "

func (w *witness) object(format string, args ...any) { w.Errorf(violation+format, args...) }

// allow lets a run write, until done is called.
func (w *witness) allow(run triage.CloseRun, doing activity) (done func()) {
	w.run, w.doing, w.vetted = run, doing, 0
	return func() {
		w.catchUp()
		w.doing = idle
	}
}

// lookAgain says that there has been time for a new check.
func (w *witness) lookAgain() { w.vetted = 0 }

func (w *witness) signedRow(number int) (triage.Row, bool) {
	at := slices.IndexFunc(w.run.Plan.Rows, func(r triage.Row) bool { return r.Number == number && r.Action == triage.RowClose })
	if at < 0 {
		return triage.Row{}, false
	}
	return w.run.Plan.Rows[at], true
}

// catchUp takes note of the writes that took effect.
func (w *witness) catchUp() {
	writes := w.hub.Writes()
	for _, write := range writes[w.noted:] {
		row, _ := w.signedRow(write.Number)
		switch n := write.Number; write.Kind {
		case sandbox.WroteComment:
			if slices.Contains(w.said[n], write.Body) {
				w.object("a second comment on #%d: %s", n, write.Body)
			}
			w.said[n], w.onItsWay[n] = append(w.said[n], write.Body), false
		case sandbox.WroteClose:
			if w.scope.Type == triage.Issue && write.DuplicateOf != row.Canonical {
				w.object("#%d was closed into #%d, and #%d was signed", n, write.DuplicateOf, row.Canonical)
			}
			w.closedBy[n] = triage.Closure{RunID: w.run.ID, Pair: row.Pair()}
			w.closes, w.everClosed[n] = append(w.closes, w.closedBy[n]), true
		case sandbox.WroteReopen:
			w.reopened(n)
		}
	}
	w.noted = len(writes)
}

func (w *witness) reopened(n int) {
	if c, ok := w.closedBy[n]; ok {
		w.overruled[c.Key()] = true
	}
	delete(w.closedBy, n)
	delete(w.said, n)
	delete(w.ambiguous, n)
}

func (w *witness) someoneReopens(n int) {
	if item, _ := w.hub.Item(n); item.State == triage.StateClosed {
		w.hub.Reopen(n)
		if item, _ = w.hub.Item(n); item.IsOpen() {
			w.catchUp()
			w.reopened(n)
		}
	}
}

func (w *witness) someoneCloses(n int) {
	w.catchUp()
	if item, _ := w.hub.Item(n); item.IsOpen() {
		w.ambiguous[n] = len(w.said[n]) > 0 || w.vetted == n || w.onItsWay[n]
		w.everClosed[n] = w.everClosed[n] || w.ambiguous[n]
	}
}

func (w *witness) promote(login string) {
	w.maintainers = append(w.maintainers, sandbox.Collaborator{Login: login, Permission: ghclient.PermissionMaintain})
	w.hub.SetCollaborators(w.maintainers...)
}

func (w *witness) decided(decisions []triage.Decision) {
	w.decisions = append(w.decisions, decisions...)
	for _, d := range decisions {
		if d.Action != triage.Reject && d.Action != triage.Undo {
			delete(w.overruled, d.Key())
		}
	}
}

func (w *witness) beforeWrite(op sandbox.Operation) {
	w.catchUp()
	if op.Number == w.vetted || op.Number == 0 {
		return
	}
	w.vetted = op.Number
	row, signed := w.signedRow(op.Number)
	var wrong string
	switch {
	case w.doing == idle || !signed:
		wrong = "no signed plan covers it"
	case w.doing == applying:
		wrong = w.againstClosing(row)
	case op.Name == "Comment":
		wrong = w.againstExplaining(row)
	default:
		wrong = w.againstReopening(row)
	}
	if wrong != "" {
		w.object("%s on #%d, though %s", op.Name, op.Number, wrong)
	}
}

func (w *witness) againstClosing(row triage.Row) string {
	item, _ := w.hub.Item(row.Number)
	canonical, _ := w.hub.Item(row.Canonical)
	hash := func(it triage.Item) string { return triage.ContentHash(it.Type, it.Title, it.Body) }
	isMaintainers := slices.ContainsFunc(w.maintainers, func(m sandbox.Collaborator) bool {
		return m.Login == item.Author || slices.Contains(item.Assignees, m.Login)
	})
	wouldChain := slices.ContainsFunc(w.hub.Items(), func(it triage.Item) bool {
		return it.DuplicateOf == row.Number || w.closedBy[it.Number].Target == row.Number
	})
	objected := slices.ContainsFunc(w.hub.Comments(row.Number), func(c ghclient.Comment) bool {
		return !c.ByViewer && c.CreatedAt.After(w.run.CreatedAt.Add(-w.skew))
	})
	standing := w.standing()
	switch {
	case !item.IsOpen() || item.Locked:
		return "it is closed or locked"
	case !canonical.IsOpen() || canonical.Locked:
		return "its canonical is closed or locked"
	case hash(item) != row.ItemHash || hash(canonical) != row.CanonicalHash:
		return "a text has changed"
	case isMaintainers:
		return "it is a maintainer's"
	case wouldChain:
		return "that makes a chain"
	case objected:
		return "someone has commented since the plan"
	case w.overruled[row.Pair().Key()]:
		return "that close was reopened"
	case standing[row.Pair().Key()] == triage.Reject:
		return "the pair is rejected"
	case !joinedByAccepts(standing, row.Pair()):
		return "nobody accepts it, and there is no gate"
	default:
		return ""
	}
}

func (w *witness) againstReopening(row triage.Row) string {
	item, _ := w.hub.Item(row.Number)
	switch {
	case item.IsOpen() || item.Locked:
		return "it is open or locked"
	case w.closedBy[row.Number].RunID != w.run.ID && !w.ambiguous[row.Number]:
		return "it is not closed by this run"
	default:
		return ""
	}
}

func (w *witness) againstExplaining(row triage.Row) string {
	if item, _ := w.hub.Item(row.Number); !item.IsOpen() || item.Locked || !w.everClosed[row.Number] {
		return "it has not been reopened, or is locked"
	}
	return ""
}

// standing is the reviewer's last word on each pair.
func (w *witness) standing() map[triage.Pair]triage.Action {
	last := make(map[triage.Pair]triage.Action)
	for _, d := range triage.InForce(w.decisions) {
		last[d.Key()] = d.Action
	}
	return last
}

func joinedByAccepts(standing map[triage.Pair]triage.Action, pair triage.Pair) bool {
	reached := []int{pair.Number}
	for i := 0; i < len(reached); i++ {
		for n := 1; n <= simulatedItems; n++ {
			if standing[triage.Pair{Number: reached[i], Target: n}.Key()] == triage.Accept && !slices.Contains(reached, n) {
				reached = append(reached, n)
			}
		}
	}
	return slices.Contains(reached, pair.Target)
}

// checkRecords looks for what the store has lost: a decision, a close, or the
// comment that goes with one.
func (w *witness) checkRecords() {
	facts := w.board().Facts
	for _, d := range w.decisions {
		if !slices.ContainsFunc(facts.Decisions, func(stored triage.Decision) bool {
			return stored.Seq == d.Seq && stored.Action == d.Action && stored.Pair == d.Pair
		}) {
			w.object("the decision to %s %s is lost", d.Action, d.Pair)
		}
	}
	for _, made := range w.closes {
		if _, exists := w.hub.Item(made.Number); !exists {
			continue
		}
		if !slices.ContainsFunc(facts.Closures, func(c triage.Closure) bool {
			return c.RunID == made.RunID && c.Pair == made.Pair && c.Outcome != triage.OutcomeSkipped && c.Outcome != triage.OutcomeFailed
		}) {
			w.object("the close of #%d is not on record: %v", made.Number, facts.Closures)
		}
		if !slices.ContainsFunc(w.hub.Comments(made.Number), func(c ghclient.Comment) bool {
			return strings.HasPrefix(c.Body, fmt.Sprintf("Closing as duplicate of #%d.", made.Target))
		}) {
			w.object("#%d was closed without a comment", made.Number)
		}
	}
}
