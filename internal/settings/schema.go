package settings

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
)

// Schema is the part of JSON Schema that describes a stack file.
type Schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        string             `json:"type,omitempty"`
	Default     json.RawMessage    `json:"default,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Minimum     json.Number        `json:"minimum,omitempty"`
	Maximum     json.Number        `json:"maximum,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitempty"`
	// Additional is a *Schema or false.
	Additional any `json:"additionalProperties,omitempty"`
}

// SchemaOf describes a stack file whose config is decoded into a T.
func SchemaOf[T any]() *Schema {
	config := &Schema{Type: "object", Properties: map[string]*Schema{}}
	for key, s := range schemaOf(reflect.TypeFor[T](), "").Properties {
		config.Properties[Namespace+":"+key] = s
	}
	return &Schema{
		Dialect: "https://json-schema.org/draft/2020-12/schema",
		Type:    "object", Properties: map[string]*Schema{"config": config},
	}
}

func schemaOf(t reflect.Type, tag reflect.StructTag) *Schema {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	s := &Schema{Description: tag.Get("doc"), Minimum: json.Number(tag.Get("min")), Maximum: json.Number(tag.Get("max"))}
	if enum := tag.Get("enum"); enum != "" {
		s.Enum = strings.Split(enum, ",")
	}
	if text := tag.Get("default"); text != "" {
		s.Default = json.RawMessage(text)
	}
	switch kind := t.Kind(); {
	case tag.Get("secret") != "" && kind == reflect.String: // text, or Pulumi's {secure: ...}
	case t == reflect.TypeFor[Tree](): // a map, or text
	case kind == reflect.String || reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		s.Type = "string"
		if s.Default != nil {
			s.Default, _ = json.Marshal(string(s.Default)) // text always marshals
		}
	case kind == reflect.Int:
		s.Type = "integer"
	case kind == reflect.Bool:
		s.Type = "boolean"
	case kind == reflect.Slice:
		s.Type, s.Items = "array", schemaOf(t.Elem(), "")
	case kind == reflect.Map && t.Elem().Kind() == reflect.String:
		s.Type = "object" // whole numbers and booleans are taken as text
	case kind == reflect.Map:
		s.Type, s.Additional = "object", schemaOf(t.Elem(), "")
	default:
		s.Type, s.Additional, s.Properties = "object", false, map[string]*Schema{}
		for _, f := range fields(t) {
			s.Properties[f.key] = schemaOf(f.Type, f.Tag)
		}
	}
	return s
}
