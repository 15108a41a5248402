//go:build e2e

package oci_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/slipway/slipway/internal/cloud/oci"
	"github.com/slipway/slipway/internal/cloud/oci/emulator"
	h "github.com/slipway/slipway/test/harness"
	"github.com/slipway/slipway/test/rehearsed"
)

func TestExamplesComeAndGo(t *testing.T) {
	t.Parallel()
	for _, example := range []string{"oci", "oci-one-domain", "oci-private", "oci-existing-vcn"} {
		t.Run(example, func(t *testing.T) {
			t.Parallel()
			s := start(t, example, example, "")
			s.plant("another cluster", "")
			before := s.Existing()
			s.Must(t, "", "preview")
			s.holdsOnly(t, before)

			h.Contains(t, s.Must(t, "", up...), "this is a rehearsal")
			s.Must(t, "", unchanged...)

			volume := s.plant(s.All("buckets")[0].Text("name"), s.All("subnets")[0].Text("id"))
			running := s.Existing()
			printed, _, _ := s.Try(t, "", destroy...)
			h.Contains(t, printed, "slipway:protect is true")
			s.holdsOnly(t, running)

			s.Must(t, "protect: false", up...)
			h.Contains(t, s.Must(t, "protect: false", destroy...), volume)
			s.holdsOnly(t, append(before, "volumes/"+volume))
			t.Logf("%d things made and deleted", len(running)-len(before)-1)
		})
	}
}

// A government realm has its own domain. The settings that name credentials must not be followed.
func TestMakeRehearse(t *testing.T) {
	t.Parallel()
	path, _ := rehearsed.Merged(t, "stacks/examples/oci.yaml",
		`"oci:region": uk-gov-london-1, "oci:auth": InstancePrincipal, "oci:configFileProfile": production, etcd: null, controlPlane: {count: 1}`)
	if printed, err := exec.CommandContext(t.Context(), "make", "rehearse", "STACK=realm", "CONFIG="+path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	h.Contains(t, string(h.Must(os.ReadFile(".slipway/rehearsal.json"))(t)), "oci:Core/instance:Instance", "UK-GOV-LONDON-1-AD-1")
}

// plant makes what Kubernetes would for a cluster: both kinds of load balancer, and a volume. It returns the volume's id.
func (s stack) plant(cluster, subnet string) (volume string) {
	add := func(collection string, r emulator.Resource) string {
		r["compartmentId"], r["freeformTags"] = "ocid1.compartment.oc1..example", map[string]string{oci.KubernetesTag: cluster}
		return s.Add(collection, r)
	}
	add("loadBalancers", emulator.Resource{"subnetIds": []string{subnet}})
	add("networkLoadBalancers", emulator.Resource{"subnetId": subnet})
	return add("volumes", emulator.Resource{"displayName": "csi-claim"})
}
