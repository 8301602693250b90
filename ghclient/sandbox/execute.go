package sandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

const (
	maxQueryTokens = 20000
	maxQueryDepth  = 30
)

// object is a GraphQL object. A field holds a scalar, an object, a list of
// objects, a resolver, or the *queryError that nulls it.
type object map[string]any

// resolver computes a field that takes arguments, or is seldom asked for.
type resolver func(args arguments) any

// arguments are those of a field, or the fields of an input object.
type arguments map[string]any

func (a arguments) text(name string) string {
	s, _ := a[name].(string)
	return s
}

func (a arguments) number(name string) int {
	switch n := a[name].(type) {
	case int64: // written in the query
		return int(n)
	case float64: // passed as a variable
		return int(n)
	default:
		return 0
	}
}

func (a arguments) input(name string) arguments {
	fields, _ := a[name].(map[string]any)
	return fields
}

type result struct {
	Data   map[string]any `json:"data,omitempty"`
	Errors []*queryError  `json:"errors,omitempty"`
}

type queryError struct {
	Type       string            `json:"type,omitempty"`
	Code       string            `json:"code,omitempty"`
	Message    string            `json:"message"`
	Path       []any             `json:"path,omitempty"`
	Extensions map[string]string `json:"extensions,omitempty"`
}

func failure(kind, format string, args ...any) *queryError {
	return &queryError{Type: kind, Message: fmt.Sprintf(format, args...)}
}

// invalid is an error in the query itself, which leaves no data at all.
func invalid(code, format string, args ...any) *queryError {
	return &queryError{Message: fmt.Sprintf(format, args...), Extensions: map[string]string{"code": code}}
}

func rejection(err *queryError) *answer {
	return &answer{status: http.StatusOK, body: result{Errors: []*queryError{err}}}
}

func (s *Server) routeGraphQL(body []byte) (call, *answer) {
	var req struct {
		Query, OperationName string
		Variables            arguments
	}
	if err := json.Unmarshal(body, &req); err != nil {
		return call{}, restError(http.StatusBadRequest, "Problems parsing JSON")
	}
	doc, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: req.Query}, maxQueryTokens)
	if err != nil {
		return call{}, rejection(invalid("parseError", "%v", err))
	}
	op := doc.Operations.ForName(req.OperationName)
	if op == nil || len(op.SelectionSet) == 0 {
		return call{}, rejection(invalid("operationNotFound", "No operation named %q", req.OperationName))
	}
	for _, v := range op.VariableDefinitions {
		if v.Type.NonNull && req.Variables[v.Variable] == nil {
			return call{}, rejection(invalid("invalidVariable", "Variable $%s of type %s was provided invalid value", v.Variable, v.Type))
		}
	}

	c := call{op: Operation{
		Name: op.Name, Write: op.Operation == ast.Mutation, PageSize: req.Variables.number("n"),
		Query: req.Query, Variables: req.Variables,
	}}
	s.mu.Lock()
	c.op.Number = cmp.Or(s.numberByID[req.Variables.text("id")], req.Variables.number("number"))
	s.mu.Unlock()
	if top, ok := op.SelectionSet[0].(*ast.Field); ok {
		c.field = top.Alias
	}
	c.run = func(fault Fault) *answer {
		if err := s.checkDuplicateFields(req.Query); err != nil {
			return rejection(err)
		}
		root := (&view{Server: s, fault: fault}).query()
		if c.op.Write {
			root = (&view{Server: s}).mutation()
		}
		e := execution{fragments: doc.Fragments, variables: req.Variables}
		data := make(map[string]any)
		e.project(root, op.SelectionSet, data, nil, 0)
		if i := slices.IndexFunc(e.errors, func(err *queryError) bool { return err.Extensions != nil }); i >= 0 {
			return rejection(e.errors[i])
		}
		return &answer{status: http.StatusOK, body: result{Data: data, Errors: e.errors}}
	}
	return c, nil
}

// checkDuplicateFields refuses, before anything runs, what an older server's
// schema lacks.
func (s *Server) checkDuplicateFields(query string) *queryError {
	switch {
	case !s.opts.NoDuplicateFields:
		return nil
	case strings.Contains(query, "duplicateIssueId"):
		return invalid("argumentNotAccepted", "InputObject 'CloseIssueInput' doesn't accept argument 'duplicateIssueId'")
	case strings.Contains(query, "duplicateOf"):
		return invalid("undefinedField", "Field 'duplicateOf' doesn't exist on type 'Issue'")
	default:
		return nil
	}
}

// execution is one run of an operation.
type execution struct {
	fragments ast.FragmentDefinitionList
	variables arguments
	errors    []*queryError
}

// project copies the selected fields of obj into out.
func (e *execution) project(obj object, selections ast.SelectionSet, out map[string]any, path []any, depth int) {
	if depth > maxQueryDepth {
		e.errors = append(e.errors, invalid("maxDepth", "Query is nested more than %d deep", maxQueryDepth))
		return
	}
	for _, selection := range selections {
		switch sel := selection.(type) {
		case *ast.Field:
			out[sel.Alias] = e.complete(e.resolve(obj, sel), sel, append(path, sel.Alias), depth)
		case *ast.InlineFragment:
			if obj.is(sel.TypeCondition) {
				e.project(obj, sel.SelectionSet, out, path, depth+1)
			}
		case *ast.FragmentSpread:
			if fragment := e.fragments.ForName(sel.Name); fragment == nil {
				e.errors = append(e.errors, invalid("useAndDefineFragment", "Fragment %s was used, but not defined", sel.Name))
			} else if obj.is(fragment.TypeCondition) {
				e.project(obj, fragment.SelectionSet, out, path, depth+1)
			}
		}
	}
}

func (o object) is(typeCondition string) bool {
	name := o["__typename"]
	return typeCondition == "" || typeCondition == name ||
		typeCondition == "IssueOrPullRequest" && (name == "Issue" || name == "PullRequest")
}

func (e *execution) resolve(obj object, field *ast.Field) any {
	value, ok := obj[field.Name]
	if !ok {
		return invalid("undefinedField", "Field '%s' doesn't exist on type '%v'", field.Name, obj["__typename"])
	}
	compute, ok := value.(resolver)
	if !ok {
		return value
	}
	args := make(arguments, len(field.Arguments))
	for _, arg := range field.Arguments {
		var err error
		if args[arg.Name], err = arg.Value.Value(e.variables); err != nil {
			return invalid("argumentLiteralsIncompatible", "Argument '%s' has an invalid value", arg.Name)
		}
	}
	return compute(args)
}

// complete turns a field's value into what is sent for it.
func (e *execution) complete(value any, field *ast.Field, path []any, depth int) any {
	switch v := value.(type) {
	case *queryError:
		v.Path = slices.Clone(path)
		e.errors = append(e.errors, v)
		return nil
	case object:
		out := make(map[string]any, len(field.SelectionSet))
		e.project(v, field.SelectionSet, out, path, depth+1)
		return out
	case []any:
		out := make([]any, len(v))
		for i, element := range v {
			out[i] = e.complete(element, field, append(path, i), depth)
		}
		return out
	default:
		return v
	}
}
