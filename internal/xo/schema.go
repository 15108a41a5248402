package xo

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/spec"
)

// Checked is the Digest of the description that was last found to agree with the published schema.
// A test fails when the description has another, so no edit goes unchecked where the schema is not at hand.
const Checked = "4c64bb2f6f19a481"

// Type is that of a property, in the terms of a Pulumi schema.
type Type struct {
	Type       string          `json:"type"`
	Ref        string          `json:"$ref"`
	Items      *Type           `json:"items"`
	Properties map[string]Type `json:"properties"`
	Required   []string        `json:"required"`
	Replaces   bool            `json:"willReplaceOnChanges"`
}

// Member is a resource or a function.
type Member struct{ Inputs, Outputs Type }

// Schema holds members by their tokens.
type Schema map[string]Member

// Described returns the schema that this package's types state.
func Described() Schema {
	s := Schema{VMToken: {describe(reflect.TypeFor[VM]()), describe(reflect.TypeFor[VMState]())}}
	for _, f := range []interface{ addTo(Schema) }{GetPool, GetHosts, GetNetwork, GetTemplate, GetRepository} {
		f.addTo(s)
	}
	return s
}

func (f Function[Args, Result]) addTo(s Schema) {
	s[string(f)] = Member{describe(reflect.TypeFor[Args]()), describe(reflect.TypeFor[Result]())}
}

var scalars = map[reflect.Kind]string{
	reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Int64: "integer", reflect.Float64: "number",
}

func describe(t reflect.Type) Type {
	if t.Kind() == reflect.Slice {
		return Type{Type: "array", Items: new(describe(t.Elem()))}
	} else if t.Kind() != reflect.Struct {
		return Type{Type: scalars[t.Kind()]}
	}
	object := Type{Type: "object", Properties: map[string]Type{}}
	for field := range t.Fields() {
		name, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitempty")
		property := describe(field.Type)
		property.Replaces = field.Tag.Get("replaces") != ""
		if object.Properties[name] = property; !optional {
			object.Required = append(object.Required, name)
		}
	}
	return object
}

// Digest identifies a schema, together with the plugin's version.
func (s Schema) Digest() string {
	text, _ := json.Marshal(s) // plain data
	return spec.Digest(append(text, Version+DownloadURL...))[:16]
}

// Published reads the plugin's schema.json.
func Published(path string) (Schema, error) {
	var file struct {
		Name, PluginDownloadURL string
		Types                   map[string]Type
		Functions               map[string]Member
		Resources               map[string]struct {
			InputProperties, Properties map[string]Type
			RequiredInputs              []string
		}
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if file.Name != Package || file.PluginDownloadURL != DownloadURL {
		return nil, fmt.Errorf("%s is the schema of %q from %q, not of %s from %s", path, file.Name, file.PluginDownloadURL, Package, DownloadURL)
	}
	s := Schema{}
	for token, f := range file.Functions {
		s[token] = Member{f.Inputs.resolve(file.Types), f.Outputs.resolve(file.Types)}
	}
	for token, r := range file.Resources {
		s[token] = Member{
			Type{Type: "object", Properties: r.InputProperties, Required: r.RequiredInputs}.resolve(file.Types),
			Type{Type: "object", Properties: r.Properties}.resolve(file.Types),
		}
	}
	return s, nil
}

// resolve puts named types in the place of references to them. The plugin has none that refers to itself.
func (t Type) resolve(named map[string]Type) Type {
	if t.Ref != "" {
		replaces := t.Replaces
		t = named[strings.TrimPrefix(t.Ref, "#/types/")]
		t.Replaces = replaces
	}
	if t.Items != nil {
		t.Items = new(t.Items.resolve(named))
	}
	t.Properties = maps.Clone(t.Properties)
	for name, property := range t.Properties {
		t.Properties[name] = property.resolve(named)
	}
	return t
}

// AgreesWith reports each token, property and type of s that published lacks or has otherwise,
// and each input on which they differ as to whether it is required or replaces.
func (s Schema) AgreesWith(published Schema) error {
	var problems []error
	for _, token := range slices.Sorted(maps.Keys(s)) {
		if theirs, ok := published[token]; ok {
			problems = append(problems, s[token].Inputs.agrees(token+" inputs", theirs.Inputs, true), s[token].Outputs.agrees(token+" outputs", theirs.Outputs, false))
		} else {
			problems = append(problems, fmt.Errorf("%s: the plugin has no such token", token))
		}
	}
	return errors.Join(problems...)
}

func (t Type) agrees(path string, theirs Type, input bool) error {
	required := func(t Type) []string { return slices.Sorted(slices.Values(t.Required)) }
	switch {
	case theirs.Type == "":
		return fmt.Errorf("%s: the plugin has no such property", path)
	case t.Type != theirs.Type:
		return fmt.Errorf("%s: the plugin has %s, not %s", path, theirs.Type, t.Type)
	case input && t.Replaces != theirs.Replaces:
		return fmt.Errorf("%s: in the plugin, that a change replaces is %t", path, theirs.Replaces)
	case t.Items != nil && theirs.Items != nil:
		return t.Items.agrees(path+"[]", *theirs.Items, input)
	}
	var problems []error
	if input && !slices.Equal(required(t), required(theirs)) {
		problems = append(problems, fmt.Errorf("%s: the plugin requires %v, not %v", path, required(theirs), required(t)))
	}
	for _, name := range slices.Sorted(maps.Keys(t.Properties)) {
		problems = append(problems, t.Properties[name].agrees(path+"."+name, theirs.Properties[name], input))
	}
	return errors.Join(problems...)
}
