package xen

import (
	"errors"
	"fmt"
	"math"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/slipway/slipway/internal/xo"
)

// Validate reports every input of a resource or function that the schema does not allow. Unknown values pass.
func Validate(token string, inputs resource.PropertyMap) error {
	member, ok := xo.Described()[token]
	if !ok {
		return fmt.Errorf("%s is not among the tokens checked against the plugin's schema", token)
	}
	return validate("inputs", member.Inputs, resource.NewProperty(inputs))
}

func validate(path string, t xo.Type, v resource.PropertyValue) error {
	var problems []error
	switch {
	case v.IsSecret():
		return validate(path, t, v.SecretValue().Element)
	case v.IsComputed() && t.Type != "", v.IsString() && t.Type == "string", v.IsBool() && t.Type == "boolean":
	case v.IsNumber() && (t.Type == "number" || t.Type == "integer" && v.NumberValue() == math.Trunc(v.NumberValue())):
	case v.IsArray() && t.Type == "array":
		for i, item := range v.ArrayValue() {
			problems = append(problems, validate(fmt.Sprintf("%s[%d]", path, i), *t.Items, item))
		}
	case v.IsObject() && t.Type == "object":
		object := v.ObjectValue()
		for _, name := range t.Required {
			if !object.HasValue(resource.PropertyKey(name)) {
				problems = append(problems, fmt.Errorf("%s.%s is required", path, name))
			}
		}
		for _, name := range object.StableKeys() {
			problems = append(problems, validate(path+"."+string(name), t.Properties[string(name)], object[name]))
		}
	case t.Type == "":
		return fmt.Errorf("%s is not among the properties checked against the plugin's schema", path)
	default:
		return fmt.Errorf("%s has type %s, and the plugin takes %s", path, v.TypeString(), t.Type)
	}
	return errors.Join(problems...)
}
