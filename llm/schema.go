package llm

import (
	"bytes"
	"encoding/json"
)

// Type is the JSON type of a value.
type Type string

// The types.
const (
	Object  Type = "object"
	Array   Type = "array"
	String  Type = "string"
	Integer Type = "integer"
	Number  Type = "number"
	Boolean Type = "boolean"
)

// Schema is the part of JSON Schema that every provider accepts. Ranges and
// lengths are not in it, nor is a choice of numbers: some model refuses each. Say
// them in Description and check them in Go.
type Schema struct {
	// Name, if set, has the schema sent once, however many properties have it.
	Name        string
	Type        Type
	Description string
	// Properties of an Object. All are required, and the model writes them in
	// this order, so put reasons before conclusions.
	Properties []Property
	// Items is the element of an Array.
	Items *Schema
	// Enum limits a String to these values.
	Enum []string
}

// Property is one key of an object.
type Property struct {
	Name   string
	Schema *Schema
}

type wireSchema struct {
	Ref                  string                 `json:"$ref,omitempty"`
	Type                 Type                   `json:"type,omitempty"`
	Description          string                 `json:"description,omitempty"`
	Enum                 []string               `json:"enum,omitempty"`
	Items                *wireSchema            `json:"items,omitempty"`
	Properties           *wireProperties        `json:"properties,omitempty"`
	Required             []string               `json:"required,omitzero"`
	AdditionalProperties *bool                  `json:"additionalProperties,omitempty"`
	PropertyOrdering     []string               `json:"propertyOrdering,omitempty"`
	Defs                 map[string]*wireSchema `json:"$defs,omitempty"`
}

// wire renders s for a provider. OpenAI takes the order of properties from the
// JSON text. Gemini's SDK sorts that text, so the order is also spelled out.
func (s *Schema) wire(provider Provider) *wireSchema {
	defs := make(map[string]*wireSchema)
	root := s.spelledOut(provider, defs)
	root.Defs = defs
	return root
}

// nested renders a schema within another. A named one goes into defs.
func (s *Schema) nested(provider Provider, defs map[string]*wireSchema) *wireSchema {
	switch {
	case s == nil:
		return nil
	case s.Name == "":
		return s.spelledOut(provider, defs)
	}
	defs[s.Name] = s.spelledOut(provider, defs)
	return &wireSchema{Ref: "#/$defs/" + s.Name}
}

func (s *Schema) spelledOut(provider Provider, defs map[string]*wireSchema) *wireSchema {
	w := &wireSchema{Type: s.Type, Description: s.Description, Enum: s.Enum, Items: s.Items.nested(provider, defs)}
	if s.Type != Object {
		return w
	}
	w.Properties, w.Required, w.AdditionalProperties = &wireProperties{}, []string{}, new(false)
	for _, p := range s.Properties {
		*w.Properties = append(*w.Properties, wireProperty{p.Name, p.Schema.nested(provider, defs)})
		w.Required = append(w.Required, p.Name)
	}
	if provider == Gemini {
		w.PropertyOrdering = w.Required
	}
	return w
}

type wireProperty struct {
	name   string
	schema *wireSchema
}

// wireProperties is a JSON object that keeps its order.
type wireProperties []wireProperty

func (ps wireProperties) MarshalJSON() ([]byte, error) {
	out := bytes.NewBufferString("{")
	enc := json.NewEncoder(out)
	for i, p := range ps {
		if i > 0 {
			out.WriteByte(',')
		}
		if err := enc.Encode(p.name); err != nil {
			return nil, err
		}
		out.WriteByte(':')
		if err := enc.Encode(p.schema); err != nil {
			return nil, err
		}
	}
	out.WriteByte('}')
	return out.Bytes(), nil
}
