package xen

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/slipway/slipway/internal/xo"
)

func TestValidate(t *testing.T) {
	for _, c := range []struct {
		key   string
		value any
		want  string
	}{
		{"tags", []any{"a"}, "<nil>"},
		{"cpus", resource.Computed{Element: resource.NewProperty("")}, "<nil>"},
		{"cpus", 1.5, "inputs.cpus has type number, and the plugin takes integer"},
		{"tags", map[string]any{"a": "b"}, "inputs.tags has type object"},
		{"template", nil, "inputs.template is required"},
		{"disks", []any{map[string]any{"nameLabel": "a", "size": "1", "srId": "b"}}, "inputs.disks[0].size has type string"},
		{"destroyCloudConfigVdiAfterBoot", true, "inputs.destroyCloudConfigVdiAfterBoot is not among the properties"},
	} {
		inputs := map[string]any{"nameLabel": "a", "template": "b", "cpus": 1, "memoryMax": 1, "disks": []any{}, "networks": []any{}}
		inputs[c.key] = c.value
		if err := Validate(xo.VMToken, resource.NewPropertyMapFromMap(inputs)); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	if Validate("xenorchestra:index/vM:VM", nil) == nil {
		t.Error("an unknown token passes")
	}
}
