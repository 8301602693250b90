package llmtest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// schema has the keywords that both services know; decoding refuses the rest.
type schema struct {
	Type                 string             `json:"type"`
	Description          string             `json:"description"`
	Enum                 []string           `json:"enum"`
	Items                *schema            `json:"items"`
	Properties           map[string]*schema `json:"properties"`
	Required             []string           `json:"required"`
	AdditionalProperties *bool              `json:"additionalProperties"`
	PropertyOrdering     []string           `json:"propertyOrdering"`
}

// check applies a provider's rule to every object in s.
func (s *schema) check(rule func(object *schema) error) error {
	if s == nil {
		return errors.New("a schema is missing")
	}
	switch s.Type {
	case "string", "integer", "number", "boolean":
		return nil
	case "array":
		return s.Items.check(rule)
	case "object":
		for name, property := range s.Properties {
			if err := property.check(rule); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return rule(s)
	}
	return fmt.Errorf("unknown type %q", s.Type)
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
