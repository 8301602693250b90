package ghclient_test

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"dupcanon/ghclient"
	"dupcanon/ghclient/sandbox"
	"dupcanon/triage"
)

func loadSchema(t *testing.T) *ast.Schema {
	t.Helper()
	const path = "../../shared/reference/github-schema.graphql"
	sdl, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("needs GitHub's schema, from octokit/graphql-schema, at %s", path)
	} else if err != nil {
		t.Fatal(err)
	}
	doc, err := parser.ParseSchemas(validator.Prelude, &ast.Source{Name: "github", Input: string(sdl)})
	if err != nil {
		t.Fatal(err)
	}
	// The published schema repeats a field and deprecates others inconsistently.
	for _, definition := range doc.Definitions {
		var fields ast.FieldList
		for _, f := range definition.Fields {
			if f.Directives = nil; fields.ForName(f.Name) == nil {
				fields = append(fields, f)
			}
		}
		definition.Fields = fields
	}
	schema, err := validator.ValidateSchemaDocument(doc)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestEveryOperationFitsGitHubsSchema(t *testing.T) {
	schema := loadSchema(t)
	sent := map[string]bool{}
	for _, old := range []bool{false, true} {
		w := newWorld(t, sandbox.Options{NoDuplicateFields: old}, append(backlog(triage.Issue, 1, 60), backlog(triage.PullRequest, 101, 60)...)...)
		w.Add(triage.Item{Number: 200, Comments: 101})
		useEveryOperation(t, w)
		for _, op := range w.ops {
			sent[op.Name] = true
			doc, errs := gqlparser.LoadQueryWithRules(schema, op.Query, nil)
			if len(errs) > 0 {
				t.Fatalf("%s: %v\n%s", op.Name, errs, op.Query)
			}
			operation := doc.Operations.ForName(op.Name)
			if _, err := validator.VariableValues(schema, operation, op.Variables); err != nil {
				t.Errorf("%s: %v", op.Name, err)
			}
			for name := range op.Variables {
				if operation.VariableDefinitions.ForName(name) == nil {
					t.Errorf("%s sends the undeclared $%s", op.Name, name)
				}
			}
		}
	}

	source, err := os.ReadFile("queries.go")
	if err != nil {
		t.Fatal(err)
	}
	var written []string
	for _, m := range regexp.MustCompile("[`\"](?:query|mutation) (\\w+)").FindAllSubmatch(source, -1) {
		written = append(written, string(m[1]))
	}
	slices.Sort(written)
	if diff := cmp.Diff(written, slices.Sorted(maps.Keys(sent))); diff != "" {
		t.Errorf("operations written and operations checked differ:\n%s", diff)
	}
}

func useEveryOperation(t *testing.T, w *world) {
	t.Helper()
	ctx, c := t.Context(), w.client
	for _, kind := range triage.GitHubTypes() {
		for _, req := range []ghclient.PageRequest{{}, {State: triage.OnlyOpen, Files: true}, {State: triage.OnlyClosed}, {Since: epoch.AddDate(-2, 0, 0)}} {
			req.Type = kind
			listAll(t, c, req)
		}
	}
	errorOf := func(_ any, err error) error { return err }
	if err := errors.Join(
		errorOf(c.Viewer(ctx)),
		errorOf(c.Repository(ctx, repo)),
		errorOf(c.Items(ctx, repo, 1, 101, 999)),
		errorOf(c.Comments(ctx, repo, 200, epoch.AddDate(-2, 0, 0))),
		errorOf(c.Comment(ctx, w.item(2), "text")),
		c.CloseIssueAsDuplicate(ctx, w.item(2), w.item(1)),
		c.ClosePull(ctx, w.item(101)),
		c.Reopen(ctx, w.item(2)),
		c.Reopen(ctx, w.item(101)),
		errorOf(c.LastReopened(ctx, repo, 2)),
	); err != nil {
		t.Fatal(err)
	}
}
