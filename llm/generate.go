package llm

import (
	"cmp"
	"context"
	"regexp"
	"strings"
)

// NewGenerator checks cfg and returns a client for it, without calling the server.
func NewGenerator(ctx context.Context, cfg Config) (Generator, error) {
	cfg.Model, cfg.Dimensions = cfg.modelName(defaultGeminiGenerator), 0
	c, err := newClient(ctx, cfg)
	if err != nil {
		return nil, err
	}
	return generator{c}, nil
}

type generator struct{ *client }

// fenced is a reply that is one Markdown code block and nothing else, which is
// how models answer on servers that do not enforce a schema.
var fenced = regexp.MustCompile("(?is)^\\s*```(?:json)?\\s*(.*?)\\s*```\\s*$")

func (g generator) Generate(ctx context.Context, req Request) (Reply, error) {
	if strings.TrimSpace(req.Prompt) == "" {
		return Reply{}, g.finish(&Error{Class: BadRequest, Detail: "the prompt is empty"})
	}
	var reply Reply
	var billed Usage
	err := g.retry(ctx, 1, func(ctx context.Context) (err error) {
		reply, err = g.protocol.generate(ctx, req)
		billed.add(reply.Usage)
		if m := fenced.FindStringSubmatch(reply.Text); m != nil && req.Schema != nil {
			reply.Text = m[1]
		}
		if err == nil && strings.TrimSpace(reply.Text) == "" {
			return &Error{Class: EmptyReply}
		}
		return err
	})
	reply.Usage = billed
	reply.ModelVersion = cmp.Or(g.safeLine(reply.ModelVersion), g.cfg.Model)
	return reply, err
}
