package itemfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"dupcanon/triage"
)

// record has the fields of every shape. REST spells them in snake case and gh
// in camel case; encoding/json matches either in any letter case.
type record struct {
	Number    scalar           `json:"number"`
	Title     scalar           `json:"title"`
	Body      optional[string] `json:"body"`
	State     string           `json:"state"`
	Type      scalar           `json:"type"` // in REST an object that means something else
	URL       string           `json:"url"`
	Locked    flag             `json:"locked"`
	Assignees *[]account       `json:"assignees"`
	Labels    []label          `json:"labels"`
	Comments  count            `json:"comments"`

	restFields
	ghFields

	Items   json.RawMessage `json:"items"`   // of a search result
	Message scalar          `json:"message"` // of an error reply
}

type restFields struct {
	NodeID         string            `json:"node_id"`
	HTMLURL        string            `json:"html_url"`
	User           optional[account] `json:"user"`
	Association    string            `json:"author_association"`
	Reason         string            `json:"state_reason"`
	Created        scalar            `json:"created_at"`
	Updated        scalar            `json:"updated_at"`
	Closed         scalar            `json:"closed_at"`
	Merged         scalar            `json:"merged_at"`
	ReviewComments count             `json:"review_comments"`
	Draft          flag              `json:"draft"`
	PullRequest    *struct {
		Merged scalar `json:"merged_at"`
	} `json:"pull_request"`
	Base branch `json:"base"`
	Head branch `json:"head"`
}

type branch struct {
	Ref string `json:"ref"`
	SHA string `json:"sha"`
}

type ghFields struct {
	ID                scalar         `json:"id"` // in REST a number that is not the node id
	Author            account        `json:"author"`
	AuthorAssociation string         `json:"authorAssociation"`
	StateReason       string         `json:"stateReason"`
	CreatedAt         scalar         `json:"createdAt"`
	UpdatedAt         scalar         `json:"updatedAt"`
	ClosedAt          scalar         `json:"closedAt"`
	MergedAt          scalar         `json:"mergedAt"`
	IsDraft           optional[flag] `json:"isDraft"`
	BaseRefName       string         `json:"baseRefName"`
	HeadRefName       string         `json:"headRefName"`
	HeadRefOid        string         `json:"headRefOid"`
	Files             *[]changedFile `json:"files"`
}

const askForFields = "with gh, ask for --json number,title,body,state,url,author,assignees,labels,comments,createdAt,updatedAt,closedAt"

func (r *record) isSearchPage() bool {
	return !r.Number.present && len(r.Items) > 0 && r.Items[0] == '['
}

// isREST reports whether the record shows REST's spelling. REST may leave an
// empty body out; in any other shape a missing body was just not asked for.
func (r *record) isREST() bool {
	return r.User.present || r.HTMLURL != "" || r.NodeID != "" || r.Created.present || r.PullRequest != nil
}

func (r *record) entry() (Entry, error) {
	number, err := r.number()
	if err != nil {
		return Entry{}, err
	}
	entry, err := r.describe()
	if err != nil {
		return Entry{}, fmt.Errorf("#%d: %w", number, err)
	}
	entry.Item.Number = number
	return entry, nil
}

func (r *record) number() (int, error) {
	if r.Number.text == "" {
		if r.Message.text != "" {
			return 0, fmt.Errorf("this is an error reply, %.80q, not an item; fetch the file again", r.Message.text)
		}
		return 0, errors.New(`the record has no "number"; ` + askForFields)
	}
	n, ok := wholeNumber(strings.TrimPrefix(strings.TrimSpace(r.Number.text), "#"))
	if !ok || n == 0 {
		return 0, fmt.Errorf(`"number" is %.40q, not a whole number from 1 to %d`, r.Number.text, math.MaxInt32)
	}
	return n, nil
}

func (r *record) describe() (Entry, error) {
	switch {
	case !r.Title.valid:
		return Entry{}, errors.New(`the record has no "title"; ` + askForFields)
	case !r.Body.present && !r.isREST():
		return Entry{}, errors.New(`the record has no "body", and importing it would erase the stored one; ` + askForFields)
	}
	state, err := r.state()
	if err != nil {
		return Entry{}, err
	}
	link := parseLink(cmp.Or(r.HTMLURL, r.URL))
	itemType, err := r.itemType(link, state)
	if err != nil {
		return Entry{}, err
	}
	it := triage.Item{
		Type:        cmp.Or(itemType, triage.Issue),
		NodeID:      r.nodeID(),
		URL:         link.page,
		Title:       triage.NormalizeText(r.Title.text),
		Body:        triage.NormalizeText(r.Body.value),
		State:       state,
		StateReason: r.reason(),
		Locked:      bool(r.Locked),
		Comments:    int(r.Comments),
	}
	r.setPeople(&it)
	for _, l := range r.Labels {
		if name := triage.NormalizeText(l.Name); name != "" {
			it.Labels = append(it.Labels, name)
		}
	}
	if it.Type == triage.PullRequest {
		r.setChange(&it)
	}
	err = r.setDates(&it)
	return Entry{Item: it, Typed: itemType != "", Repo: link.repo}, err
}

func (r *record) state() (triage.State, error) {
	switch state := triage.State(keyword(r.State)); state {
	case "":
		return "", errors.New(`the record has no "state"; ` + askForFields)
	case triage.StateOpen, triage.StateClosed, triage.StateMerged, triage.StateGone:
		return state, nil
	default:
		return "", fmt.Errorf(`"state" is %.40q, not open, closed or merged`, r.State)
	}
}

// reason drops a reason that it does not know: GitHub adds to them.
func (r *record) reason() triage.StateReason {
	switch reason := triage.StateReason(keyword(cmp.Or(r.Reason, r.StateReason))); reason {
	case triage.ReasonCompleted, triage.ReasonNotPlanned, triage.ReasonDuplicate, triage.ReasonReopened:
		return reason
	default:
		return ""
	}
}

// itemType is empty when nothing shows the type.
func (r *record) itemType(link link, state triage.State) (triage.ItemType, error) {
	isChange := r.PullRequest != nil || r.Merged.present || r.Base != branch{} || r.Head != branch{} ||
		r.MergedAt.present || r.IsDraft.present || r.Files != nil || r.BaseRefName+r.HeadRefName+r.HeadRefOid != "" ||
		link.itemType == triage.PullRequest || state == triage.StateMerged || strings.HasPrefix(r.nodeID(), "PR_")
	switch stated := keyword(r.Type.text); {
	case stated == "issue" && isChange:
		return "", errors.New(`"type" says issue, but the other fields are a pull request's; correct one of them`)
	case stated == "pr", stated == "pull_request", stated == "pullrequest", isChange:
		return triage.PullRequest, nil
	case stated == "issue", link.itemType == triage.Issue, r.isREST():
		return triage.Issue, nil
	case stated != "":
		return "", fmt.Errorf(`"type" is %.40q, not issue or pr`, r.Type.text)
	}
	return "", nil
}

func (r *record) nodeID() string {
	if _, numeric := number(r.ID.text); r.NodeID != "" || numeric {
		return triage.NormalizeText(r.NodeID)
	}
	return triage.NormalizeText(r.ID.text)
}

func (r *record) setPeople(it *triage.Item) {
	it.Author, it.AuthorIsBot = cmp.Or(r.User.value, r.Author).identity()
	it.Association = triage.Association(strings.ToUpper(keyword(cmp.Or(r.Association, r.AuthorAssociation))))
	if r.Assignees == nil {
		return
	}
	it.AssigneesKnown = true
	for _, a := range *r.Assignees {
		if login, _ := a.identity(); login != "" {
			it.Assignees = append(it.Assignees, login)
		} else {
			it.AssigneesKnown = false
		}
	}
}

func (r *record) setChange(it *triage.Item) {
	it.ReviewComments = int(r.ReviewComments)
	it.Draft = bool(r.Draft || r.IsDraft.value)
	it.BaseBranch = triage.NormalizeText(cmp.Or(r.Base.Ref, r.BaseRefName))
	it.HeadCommit = triage.NormalizeText(cmp.Or(r.Head.SHA, r.HeadRefOid))
	if r.Files == nil {
		return
	}
	it.Files = []string{}
	for _, f := range *r.Files {
		if path := triage.NormalizeText(cmp.Or(f.Path, f.Filename)); path != "" {
			it.Files = append(it.Files, path)
		}
	}
}

func (r *record) setDates(it *triage.Item) (err error) {
	if it.CreatedAt, err = parseDate(cmp.Or(r.Created.text, r.CreatedAt.text)); err != nil {
		return fmt.Errorf("the creation date %w", err)
	}
	if it.UpdatedAt, err = parseDate(cmp.Or(r.Updated.text, r.UpdatedAt.text)); err != nil {
		return fmt.Errorf("the update date %w", err)
	}
	if it.ClosedAt, err = parseDate(cmp.Or(r.Closed.text, r.ClosedAt.text)); err != nil {
		return fmt.Errorf("the closing date %w", err)
	}
	mergedAt := cmp.Or(r.Merged.text, r.MergedAt.text)
	if r.PullRequest != nil {
		mergedAt = cmp.Or(mergedAt, r.PullRequest.Merged.text)
	}
	merged, err := parseDate(mergedAt)
	if err != nil {
		return fmt.Errorf("the merge date %w", err)
	}
	// REST calls a merged pull request closed.
	if it.State == triage.StateClosed && !merged.IsZero() {
		it.State = triage.StateMerged
	}
	return nil
}

var keywordSeparators = strings.NewReplacer(" ", "_", "-", "_")

// keyword gives "Not planned" and "NOT_PLANNED" one spelling.
func keyword(s string) string {
	return keywordSeparators.Replace(strings.ToLower(triage.NormalizeText(s)))
}
