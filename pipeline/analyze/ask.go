package analyze

import (
	"context"

	"dupcanon/db"
	"dupcanon/llm"
	"dupcanon/pipeline"
	"dupcanon/triage"
	"dupcanon/triage/judge"
)

const classInvalidReply = "invalid_reply"

// verdictSchema has the reason before the relation, so that the model gives it first.
var verdictSchema = &llm.Schema{Name: "verdict", Type: llm.Object, Properties: []llm.Property{
	{Name: "reason", Schema: &llm.Schema{Type: llm.String}},
	{Name: "kind", Schema: enumSchema(judge.Kinds())},
	{Name: "relation", Schema: enumSchema(triage.Relations())},
	{Name: "confidence", Schema: &llm.Schema{Type: llm.Number, Description: "from 0 to 1"}},
}}

// replySchema is the form that q.Read takes. Each candidate is a required key, so
// a server that enforces the schema lets no model skip, repeat or invent one.
func replySchema(q judge.Question) *llm.Schema {
	verdicts := &llm.Schema{Type: llm.Object}
	for _, key := range q.Keys() {
		verdicts.Properties = append(verdicts.Properties, llm.Property{Name: key, Schema: verdictSchema})
	}
	return &llm.Schema{Type: llm.Object, Properties: []llm.Property{
		{Name: "item_kind", Schema: enumSchema(judge.Kinds())},
		{Name: "verdicts", Schema: verdicts},
	}}
}

func enumSchema[T ~string](values []T) *llm.Schema {
	schema := &llm.Schema{Type: llm.String}
	for _, v := range values {
		schema.Enum = append(schema.Enum, string(v))
	}
	return schema
}

// ask has the model fill in the missing verdicts of a docket, in one call. A
// reply that is no answer becomes a failure in result, never an "unrelated".
func (b *bench) ask(ctx context.Context, d docket, missing []int, verdicts []triage.Verdict, judged *db.Judged, result *pipeline.Result) (answered bool, err error) {
	question := judge.Question{Item: b.exhibit(d.number, d.number)}
	for _, i := range missing {
		question.Candidates = append(question.Candidates, b.exhibit(d.candidates[i].Number, d.number))
	}
	prompt, err := question.Prompt()
	if err != nil {
		return false, err
	}
	var reply llm.Reply
	failure, err := b.meter.call(result, func() (_ llm.Usage, err error) {
		reply, err = b.generator.Generate(ctx, llm.Request{
			System: b.instructions(), Prompt: prompt, Name: "verdicts", Schema: replySchema(question),
		})
		return reply.Usage, err
	})
	if err != nil {
		return false, err
	}

	class := pipeline.ErrorClass(failure)
	var answers []triage.Verdict
	if failure == nil {
		class = classInvalidReply
		answers, failure = question.Read(reply.Text)
	}
	if failure != nil {
		result.Failures = append(result.Failures, pipeline.Failure{Number: d.number, Class: class, Err: failure, Reply: reply.Text})
	}
	for at, v := range answers {
		verdicts[missing[at]], judged.ModelVersion = v, reply.ModelVersion
	}
	return failure == nil, nil
}

func (a *Analysis) instructions() string {
	if a.byCards() {
		return judge.Instructions(a.scope.Type) + judge.CardInstructions
	}
	return judge.Instructions(a.scope.Type)
}

// exhibit is an item as a model sees it in a question about another, or itself.
func (a *Analysis) exhibit(number, about int) judge.Exhibit {
	if a.byCards() {
		return a.cardExhibit(number, about)
	}
	title, body := a.texts.Clean(number)
	return judge.Exhibit{Number: number, Title: title, Body: body, BaseBranch: a.texts.Item(number).BaseBranch}
}
