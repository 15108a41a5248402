package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"sigs.k8s.io/yaml"
)

// Tree holds keys and values whose meaning is another program's, such as a chart's.
// A stack file gives it as a map, or as the text of a YAML or JSON document.
type Tree map[string]any

// decodeTree never shows what it refuses, which may hold secrets.
func decodeTree(path string, in any, out *Tree, p *Problems) {
	text, isText := in.(string)
	if !isText {
		data, _ := json.Marshal(in) // it came from JSON
		text = string(data)
	}
	var tree map[string]any
	if err := yaml.UnmarshalStrict([]byte(text), &tree); err != nil {
		cause := ""
		if _, wrongKind := errors.AsType[*json.UnmarshalTypeError](err); !wrongKind {
			first, _, _ := strings.Cut(err.Error(), "\n")
			cause = fmt.Sprintf(" (%s)", first)
		}
		p.Say(path, "cannot be read"+cause, "it takes keys and values, or their text in YAML")
	}
	*out = tree
}
