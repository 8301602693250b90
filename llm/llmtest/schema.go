package llmtest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// schema has the keywords that every service takes; decoding refuses the rest.
type schema struct {
	Ref                  string             `json:"$ref"`
	Defs                 map[string]*schema `json:"$defs"`
	Type                 string             `json:"type"`
	Description          string             `json:"description"`
	Enum                 []string           `json:"enum"`
	Items                *schema            `json:"items"`
	Properties           map[string]*schema `json:"properties"`
	Required             []string           `json:"required"`
	AdditionalProperties *bool              `json:"additionalProperties"`
	PropertyOrdering     []string           `json:"propertyOrdering"`
}

// maxEnumValues is OpenAI's limit for a whole schema.
const maxEnumValues = 1000

// check applies a provider's rule to every object in a whole schema.
func (s *schema) check(rule func(object *schema) error) error {
	enumValues := 0
	var walk func(*schema) error
	walk = func(part *schema) error {
		switch {
		case part == nil:
			return errors.New("a schema is missing")
		case part.Ref != "" && (part.Type != "" || part.Description != "" || s.target(part) == nil):
			return fmt.Errorf("$ref %q must stand alone, and name a definition", part.Ref)
		}
		if enumValues += len(part.Enum); enumValues > maxEnumValues {
			return errors.New("the schema has too many enum values")
		}
		switch {
		case part.Ref != "", slices.Contains([]string{"string", "integer", "number", "boolean"}, part.Type):
			return nil
		case part.Type == "array":
			return walk(part.Items)
		case part.Type != "object":
			return fmt.Errorf("unknown type %q", part.Type)
		}
		for _, members := range []map[string]*schema{part.Properties, part.Defs} {
			for name, member := range members {
				if err := walk(member); err != nil {
					return fmt.Errorf("%s: %w", name, err)
				}
			}
		}
		return rule(part)
	}
	return walk(s)
}

// target is the definition in the whole schema s to which part refers.
func (s *schema) target(part *schema) *schema {
	return s.Defs[strings.TrimPrefix(part.Ref, "#/$defs/")]
}

// least is the laziest value that a part of the whole schema s allows.
func (s *schema) least(part *schema) any {
	switch {
	case part.Ref != "":
		return s.least(s.target(part))
	case len(part.Enum) > 0:
		return part.Enum[0]
	case part.Type != "object":
		return map[string]any{"string": "", "integer": 0, "number": 0, "boolean": false, "array": []any{}}[part.Type]
	}
	object := make(map[string]any)
	for _, name := range part.Required {
		object[name] = s.least(part.Properties[name])
	}
	return object
}

func (s *schema) hasExactly(names []string) bool {
	return slices.Equal(slices.Sorted(maps.Keys(s.Properties)), slices.Sorted(slices.Values(names)))
}

func strictRule(object *schema) error {
	switch {
	case object.AdditionalProperties == nil || *object.AdditionalProperties:
		return errors.New("additionalProperties must be false")
	case !object.hasExactly(object.Required):
		return errors.New("required must list every property")
	case object.PropertyOrdering != nil:
		return errors.New("propertyOrdering is not permitted")
	}
	return nil
}

func geminiRule(object *schema) error {
	if object.PropertyOrdering != nil && !object.hasExactly(object.PropertyOrdering) {
		return errors.New("propertyOrdering must list every property")
	}
	return nil
}
