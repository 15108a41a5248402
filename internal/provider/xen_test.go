package provider

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/resource"
)

func layout(holds string) resource.XenLayout {
	return resource.XenLayout{
		Machine: "general-0", Holds: holds, Hosts: []string{"h1", "h2"}, Birth: map[string]string{"disks": "ssd"},
		Origin:       resource.XenOrigin{Template: "t1", Host: "h1", Repositories: []string{"a", "b"}, CloudConfig: "old"},
		Template:     resource.XenChoice{Key: "template", Allowed: []string{"debian"}},
		Repositories: []resource.XenChoice{{Key: "system", Allowed: []string{"a"}}, {Key: "ssd", Allowed: []string{"b"}}},
	}
}

func TestAVMKeepsItsOriginUntilASettingRulesItOut(t *testing.T) {
	type l = resource.XenLayout
	for what, c := range map[string]struct {
		edit func(*l)
		key  string
	}{
		"a rebuilt template":    {func(in *l) { in.Origin.Template = "t2" }, ""},
		"a renamed template":    {func(in *l) { in.Template.Allowed[0] = "renamed" }, ""},
		"another host's turn":   {func(in *l) { in.Origin.Host = "h2" }, ""},
		"one more repository":   {func(in *l) { in.Origin.Repositories[1], in.Repositories[1].Allowed = "c", []string{"c", "b"} }, ""},
		"a newer Slipway":       {func(in *l) { in.Birth["later"] = "key" }, ""},
		"another template":      {func(in *l) { in.Origin.Template, in.Template.Allowed[0] = "t2", "ubuntu" }, "template"},
		"another repository":    {func(in *l) { in.Origin.Repositories[1], in.Repositories[1].Allowed[0] = "c", "c" }, "ssd"},
		"another tier in place": {func(in *l) { in.Birth["disks"] = "nvme" }, "disks"},
		"one more tier": {func(in *l) {
			in.Birth["disks"], in.Repositories = "ssd hdd", append(in.Repositories, in.Repositories[1])
		}, "disks"},
	} {
		for _, holds := range []string{"", "its data"} {
			old, in := layout(holds), layout(holds)
			in.Origin.CloudConfig = "new"
			c.edit(&in)
			want, refusal := old.Origin, "<nil>"
			if c.key != "" {
				want = in.Origin
			}
			if c.key != "" && holds != "" {
				refusal = "slipway:" + c.key + " cannot change for general-0"
			}
			if got := keptOrigin(&old, in); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v, want %+v", what, got, want)
			}
			if err := xenLayout.check(context.Background(), call{}, &old, in); !strings.Contains(fmt.Sprint(err), refusal) {
				t.Errorf("%s, holding %q: got %v, want %s", what, holds, err, refusal)
			}
		}
	}
}

func TestAVMLeavesAHostThatIsNoLongerListed(t *testing.T) {
	old, in := layout("its data"), layout("its data")
	in.Hosts, in.Origin.Host, in.Origin.Template = []string{"h2"}, "h2", "rebuilt"
	if got := keptOrigin(&old, in); got.Host != "h2" || got.Template != "t1" {
		t.Errorf("got %+v", got)
	}
}

func TestEveryChangeOfCPUsChangesTheMemory(t *testing.T) {
	old := layout("its data")
	for _, step := range []struct {
		cpus   int
		padded bool
	}{{2, true}, {2, true}, {1, false}, {2, true}} {
		in := layout("its data")
		in.Origin.CPUs = step.cpus
		if old.Origin = keptOrigin(&old, in); old.Origin.Padded != step.padded {
			t.Fatalf("got %+v, want %+v", old.Origin, step)
		}
	}
}

func TestALeaseOutlastsSilentGuestTools(t *testing.T) {
	old := resource.XenLease{Machine: "general-0", VM: "one", Address: "10.0.0.200"}
	if kept, _ := xenLease.settle(&old, resource.XenLease{VM: "one"}); kept["address"] != old.Address {
		t.Errorf("the same VM got %v", kept)
	}
	blank := resource.XenLease{Machine: "general-0", VM: "two"}
	kept, _ := xenLease.settle(&old, blank)
	if _, err := xenLease.apply(t.Context(), call{}, &old, blank); kept != nil || !strings.Contains(fmt.Sprint(err), "slipway:nodePools.general.dhcp") {
		t.Errorf("a new VM got %v and %v", kept, err)
	}
}
