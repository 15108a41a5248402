package xo

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheDescriptionHasBeenChecked(t *testing.T) {
	if Described().Digest() != Checked {
		t.Fatal("the bindings have changed: run make xen-schema SCHEMA=<the plugin's schema.json>, and put what it prints in Checked")
	}
}

func TestAgreesWith(t *testing.T) {
	const file = `{"name": "xenorchestra", "pluginDownloadURL": "` + DownloadURL + `",
		"types": {"Part": {"type": "object", "properties": {"size": {"type": "number"}, "unused": {"type": "string"}}, "required": ["size"]}},
		"resources": {"Thing": {
			"inputProperties": {"base": {"type": "string", "willReplaceOnChanges": true}, "parts": {"type": "array", "items": {"$ref": "#/types/Part"}}},
			"requiredInputs": ["base"], "properties": {"ready": {"type": "boolean"}}}}}`
	part := Type{Type: "object", Properties: map[string]Type{"size": {Type: "number"}}, Required: []string{"size"}}
	ours := Schema{"Thing": {
		Inputs: Type{Type: "object", Required: []string{"base"},
			Properties: map[string]Type{"base": {Type: "string", Replaces: true}, "parts": {Type: "array", Items: &part}}},
		Outputs: Type{Type: "object", Properties: map[string]Type{"ready": {Type: "boolean"}}},
	}}
	for _, c := range []struct{ from, to, want string }{
		{"", "", "<nil>"},
		{`"Thing"`, `"Other"`, "Thing: the plugin has no such token"},
		{`"parts"`, `"part"`, "Thing inputs.parts: the plugin has no such property"},
		{`"number"`, `"integer"`, "Thing inputs.parts[].size: the plugin has integer, not number"},
		{`["size"]`, `["size", "unused"]`, "the plugin requires [size unused], not [size]"},
		{`Changes": true`, `Changes": false`, "Thing inputs.base: in the plugin, that a change replaces is false"},
		{`"boolean"`, `"string"`, "Thing outputs.ready: the plugin has string, not boolean"},
		{`"xenorchestra"`, `"oci"`, `is the schema of "oci"`},
	} {
		path := filepath.Join(t.TempDir(), "schema.json")
		if err := os.WriteFile(path, []byte(strings.Replace(file, c.from, c.to, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		published, err := Published(path)
		if err == nil {
			err = ours.AgreesWith(published)
		}
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("with %s: got %v, want %s", c.to, err, c.want)
		}
	}
}
