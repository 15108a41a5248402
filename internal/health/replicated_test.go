package health

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

func TestAMembersDiskGoesOnlyIfTwoOthersAreHealthy(t *testing.T) {
	const kept = "control-plane-0 is kept until two other members"
	for healthy, want := range map[string]string{"": kept, "0 1": kept, "1 2": "<nil>"} {
		s := store.Dir(t.TempDir())
		put := func(key string, content any) {
			if err := s.Put(t.Context(), key, store.JSON(content)); err != nil {
				t.Error(err)
			}
		}
		put(spec.ReadyKey, spec.Facts{})
		put(spec.ControlPlaneGroup.SpecKey(), spec.Node{Revision: "c", Etcd: &spec.Etcd{
			Members: []spec.Member{{Name: "control-plane-0"}, {Name: "control-plane-1"}, {Name: "control-plane-2"}},
		}})
		report := func(string) {
			for i := range strings.FieldsSeq(healthy) {
				name := "control-plane-" + i
				put(spec.ControlPlaneGroup.StatusPrefix()+name+"/"+spec.StatusObject,
					spec.Status{Machine: spec.Machine{Name: name}, Parts: []spec.Progress{{Part: spec.EtcdPart, Spec: "c"}}})
			}
		}
		patience := 300 * time.Millisecond
		if want != kept {
			patience = time.Minute
		}
		err := Waiter{Store: s, Progress: report, Patience: patience}.Replicated(t.Context(), "control-plane-0")
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("with members %q healthy: got %v, want %s", healthy, err, want)
		}
	}
}
