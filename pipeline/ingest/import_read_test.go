package ingest_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"dupcanon/pipeline/ingest"
	"dupcanon/pipeline/internal/pipelinetest"
	"dupcanon/triage"
)

const (
	restIssueJSON = `{"id":77,"node_id":"I_1","number":1,"type":{"name":"Bug"},"title":"Crash on 設定 }","body":"a \"b\" \\\r\nc",` +
		`"state":"closed","state_reason":"not_planned","locked":true,"user":{"login":"Ann","type":"User"},` +
		`"author_association":"MEMBER","assignees":[{"login":"bo"}],"labels":[{"name":"bug"}],"comments":2,` +
		`"created_at":"2026-03-01T09:00:00Z","updated_at":"2026-03-02T09:00:00Z","closed_at":"2026-03-02T09:00:00Z",` +
		`"url":"https://api.github.com/repos/acme/widgets/issues/1","html_url":"https://github.com/acme/widgets/issues/1"}`
	ghIssueJSON = `{"id":"I_1","number":1,"title":"Crash on 設定 }","body":"a \"b\" \\\r\nc","state":"CLOSED","stateReason":"NOT_PLANNED",` +
		`"locked":true,"author":{"login":"Ann","is_bot":false},"authorAssociation":"MEMBER","assignees":[{"login":"bo"}],` +
		`"labels":[{"name":"bug"}],"comments":[{"body":"x"},{"body":"y"}],"createdAt":"2026-03-01T09:00:00Z",` +
		`"updatedAt":"2026-03-02T09:00:00Z","closedAt":"2026-03-02T09:00:00Z","url":"https://github.com/acme/widgets/issues/1"}`
	restPullJSON = `{"number":2,"title":"Fix","state":"closed","merged_at":"2026-03-02T09:00:00Z","draft":true,"assignees":[],` +
		`"user":{"login":"dep[bot]","type":"Bot"},"base":{"ref":"main"},"head":{"sha":"abc"}}`
	ghPullJSON = `{"number":2,"title":"Fix","body":"","state":"MERGED","isDraft":true,"assignees":[],` +
		`"author":{"login":"app/dep","is_bot":true},"baseRefName":"main","headRefOid":"abc"}`
)

func sampleFileItems() []triage.Item {
	created := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	return []triage.Item{{
		Type: triage.Issue, Number: 1, NodeID: "I_1", URL: "https://github.com/acme/widgets/issues/1",
		Title: "Crash on 設定 }", Body: "a \"b\" \\\nc", State: triage.StateClosed, StateReason: triage.ReasonNotPlanned,
		Locked: true, Author: "Ann", Association: "MEMBER", Assignees: []string{"bo"}, AssigneesKnown: true,
		Labels: []string{"bug"}, Comments: 2, CreatedAt: created, UpdatedAt: created.AddDate(0, 0, 1), ClosedAt: created.AddDate(0, 0, 1),
	}, {
		Type: triage.PullRequest, Number: 2, Title: "Fix", State: triage.StateMerged, Author: "dep[bot]", AuthorIsBot: true,
		AssigneesKnown: true, Draft: true, BaseBranch: "main", HeadCommit: "abc",
	}}
}

func gzipText(t testing.TB, text string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	if _, err := w.Write([]byte(text)); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func utf16Text(t testing.TB, order unicode.Endianness, text string) string {
	t.Helper()
	encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func itemFileForms(t testing.TB) map[string]string {
	lines := restIssueJSON + "\n" + restPullJSON + "\n"
	array := "[" + restIssueJSON + "," + restPullJSON + "]"
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(array), "", "\t"); err != nil {
		t.Fatal(err)
	}
	return map[string]string{
		"lines":           lines,
		"gh":              "[" + ghIssueJSON + "]\n[" + ghPullJSON + "]\n",
		"array":           array,
		"indented":        indented.String(),
		"pages":           "[" + restIssueJSON + "][][" + restPullJSON + "]",
		"slurped":         "[[" + restIssueJSON + "],[" + restPullJSON + "]]",
		"search":          `{"total_count":2,"items":` + array + `}`,
		"slurped search":  `[{"items":[` + restIssueJSON + `]},{"items":[` + restPullJSON + `]},{"items":[]}]`,
		"gzip":            gzipText(t, lines),
		"joined gzip":     gzipText(t, restIssueJSON) + gzipText(t, restPullJSON),
		"joined marks":    "\uFEFF" + restIssueJSON + "\n\uFEFF" + restPullJSON,
		"UTF-16":          utf16Text(t, unicode.LittleEndian, lines),
		"gzipped UTF-16":  gzipText(t, utf16Text(t, unicode.BigEndian, lines)),
		"CRLF and blanks": "\r\n" + strings.ReplaceAll(lines, "\n", "\r\n \r\n"),
		"letter case":     strings.NewReplacer(`"number"`, `"Number"`, `"user"`, `"USER"`, `"closed"`, `" Closed"`, "not_planned", "Not planned").Replace(lines),
		"converted": strings.NewReplacer(`"number":1`, `"number":"1"`, `"comments":2`, `"comments":2.0`, "true", `"TRUE"`,
			`{"name":"bug"}`, `"bug"`, `{"login":"bo"}`, `"bo"`, `"2026-03-01T09:00:00Z"`, "1772355600000").Replace(lines),
	}
}

func TestReadItemsGivesOneResultForEveryForm(t *testing.T) {
	for name, text := range itemFileForms(t) {
		got, err := ingest.ReadItems("items.json", strings.NewReader(text))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff(sampleFileItems(), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestReadItemsInterpretsFields(t *testing.T) {
	const pr = triage.PullRequest
	for fields, want := range map[string]triage.Item{
		`"content_version":3,"type":"issue"`:                    {},
		`"type":"PR"`:                                           {Type: pr},
		`"author":null,"assignees":null`:                        {},
		`"user":{"login":"ghost"}`:                              {},
		`"author":{"is_bot":true,"login":"app/"}`:               {},
		`"assignees":[]`:                                        {AssigneesKnown: true},
		`"assignees":[{"login":"bo"},null]`:                     {Assignees: []string{"bo"}},
		`"state_reason":"something_new"`:                        {},
		`"closedAt":"0001-01-01T00:00:00Z"`:                     {},
		`"pull_request":null,"draft":false`:                     {},
		`"pull_request":{"merged_at":null},"review_comments":4`: {Type: pr, ReviewComments: 4},
		`"id":"PR_kw"`:                                          {Type: pr, NodeID: "PR_kw"},
		`"isDraft":false`:                                       {Type: pr},
		`"files":[{"path":"a.go","additions":1}]`:               {Type: pr, Files: []string{"a.go"}},
		`"url":"https://ghe.example/o/r/pull/1"`:                {Type: pr, URL: "https://ghe.example/o/r/pull/1"},
		`"url":"https://github.com/pull/pull/issues/1"`:         {URL: "https://github.com/pull/pull/issues/1"},
		`"url":"https://ghe.example/api/v3/repos/o/r/pulls/1"`:  {Type: pr},
		`"url":"javascript:alert(1)"`:                           {},
	} {
		want.Number, want.Title, want.State = 1, "t", triage.StateOpen
		if want.Type == "" {
			want.Type = triage.Issue
		}
		got, err := ingest.ReadItems("f", strings.NewReader(`{"number":1,"title":"t","body":null,"state":"open",`+fields+`}`))
		if diff := cmp.Diff([]triage.Item{want}, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", fields, err, diff)
		}
	}
}

func TestReadItemsNamesFileLineAndCause(t *testing.T) {
	const good = `{"number":1,"title":"t","body":"","state":"open"}` + "\n"
	with := func(field string) string { return good + strings.Replace(good, "}", ","+field+"}", 1) }
	zipped := gzipText(t, good)
	for _, c := range []struct{ text, place, cause string }{
		{" \n", "line 1", "empty"},
		{good + `{"title":"t","body":"","state":"open"}`, "line 2", `no "number"`},
		{good + `{"number":2,"body":"","state":"open"}`, "line 2", `#2: the record has no "title"`},
		{good + `{"number":2,"title":"t","body":""}`, "line 2", `no "state"`},
		{`[{"number":2,"title":"t","state":"OPEN"}]`, "line 1", "--json number,title,body,"},
		{`{"message":"Not Found"}`, "line 1", `error reply, "Not Found"`},
		{with(`"number":0`), "line 2", "not a whole number"},
		{with(`"number":1.5`), "line 2", "not a whole number"},
		{with(`"number":3000000000`), "line 2", "not a whole number"},
		{with(`"state":"\u001b[2J"`), "line 2", `"\x1b[2J", not open`},
		{with(`"type":"discussion"`), "line 2", "not issue or pr"},
		{with(`"type":"issue","isDraft":true`), "line 2", "says issue"},
		{with(`"body":{}`), "line 2", `"body" cannot be a JSON object`},
		{with(`"locked":"perhaps"`), "line 2", `"locked" cannot be`},
		{with(`"comments":-1`), "line 2", `"comments" cannot be`},
		{with(`"created_at":"01/02/2026"`), "line 2", "day or the month first"},
		{with("\"title\":\"caf\xe9\""), "line 2", "UTF-8"},
		{with(`"x":` + strings.Repeat("[", 100)), "line 2", "nested deeper"},
		{strings.Repeat("[", 100), "line 1", "nested deeper"},
		{good + `{"number":2,"title":"cut` + "\r\n" + good, "line 2", "cut short"},
		{good + `{"number":2` + "\n" + good + good, "line 2", "noticed on line 3"},
		{good + `{"number":2,}` + "\n" + good, "line 2", "not valid JSON"},
		{"\n[" + good, "line 2", "never closed"},
		{good + "]", "line 2", "expected a JSON object"},
		{"number,title\n1,t\n", "line 1", `found "number,title"`},
		{"{\n\"items\": [\n" + good + ",{}\n]}", "line 4", `no "number"`},
		{zipped[:len(zipped)-4], "line 2", "damaged or incomplete"},
	} {
		items, err := ingest.ReadItems("items.json", strings.NewReader(c.text))
		if items != nil || err == nil || !strings.HasPrefix(err.Error(), "items.json, "+c.place+": ") || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%q:\n got %v\nwant %s and %s", c.text, err, c.place, c.cause)
		}
	}
}

func FuzzReadItems(f *testing.F) {
	for _, text := range itemFileForms(f) {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		items, err := ingest.ReadItems("f.json", bytes.NewReader(data))
		if err != nil && (!strings.Contains(err.Error(), "f.json") || strings.ContainsAny(err.Error(), "\x1b\n\r")) {
			t.Fatalf("the error is not one plain line about the file: %q", err)
		}
		for _, it := range items {
			text := it.Title + it.Body + it.Author + it.URL + it.NodeID + strings.Join(it.Labels, "")
			if it.Number < 1 || it.Type.Policy().Noun == "" || it.State == "" || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
				t.Fatalf("read an item that cannot be stored: %+v", it)
			}
		}
	})
}

func BenchmarkReadItems(b *testing.B) {
	data, err := os.ReadFile(pipelinetest.Corpus(b, "golang"))
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := ingest.ReadItems("golang", bytes.NewReader(data)); err != nil {
			b.Fatal(err)
		}
	}
}
