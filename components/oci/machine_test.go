package oci_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/test/mock"
)

// places lists where a group's machines stand, as <availability domain>/<fault domain>.
func (y tenancy) places(t *testing.T, group string, count int) string {
	var all []string
	for i := range count {
		m := y.One(t, instance, fmt.Sprint(group, "-", i))
		all = append(all, strings.TrimPrefix(m.Get("availabilityDomain"), "Uocm:X-AD-")+"/"+strings.TrimPrefix(m.Get("faultDomain"), "FAULT-DOMAIN-"))
	}
	return strings.Join(all, " ")
}

func TestMachinesSpreadOverWhatTheRegionHas(t *testing.T) {
	for _, c := range []struct{ example, changes, group, want string }{
		{"oci", "", "etcd", "1/1 2/1 3/1"},
		{"oci", "controlPlane: {count: 5}", "control-plane", "1/1 2/1 3/1 1/2 2/2"},
		{"oci", "network: {zones: [ad-3, 'Uocm:x-AD-1']}", "etcd", "3/1 1/1 3/2"},
		{"oci-one-domain", "", "control-plane", "1/1 1/2 1/3"},
		{"oci-existing-vcn", "", "control-plane", "1/1 2/1 2/2"},
		{"oci", "oci: {" + ids + ", groups: {etcd: {perZone: {1: 0, ' ad-3': '3'}}}}", "etcd", "3/1 3/2 3/3"},
	} {
		y := run(t, c.example, c.changes)
		if got := y.places(t, c.group, len(strings.Fields(c.want))); got != c.want {
			t.Errorf("%s with {%s}: %s stands in %s, want %s", c.example, c.changes, c.group, got, c.want)
		}
		for _, m := range y.Outputs["machines"].Value.([]any) {
			if m := m.(map[string]string); m["pool"] == "" {
				y.One(t, instance, m["name"]).Expect(t, "availabilityDomain", "Uocm:"+m["zone"], "createVnicDetails.privateIp", y.address(t, m["name"]))
			}
		}
	}
}

// address returns the one that the control plane's spec has for a core machine.
func (y tenancy) address(t *testing.T, name string) string {
	n := y.Published(t, "control-plane")
	for _, m := range slices.Concat(n.APIServers, n.Etcd.Members) {
		if m.Name == name {
			return m.Address.String()
		}
	}
	return ""
}

func TestPools(t *testing.T) {
	const placement = "placementConfigurations"
	y := run(t, "oci", "")
	y.One(t, pool, "pool-general").Expect(t, "size", "3", placement+"[2].availabilityDomain", "Uocm:X-AD-3", placement+"[0].faultDomains", "",
		placement+"[0].primaryVnicSubnets.subnetId", "vpc-pools", "lifecycleManagement.lifecycleActions.preTermination.isEnabled", "true")
	y.One(t, resource.OCIMembersToken, "pool-general").Expect(t, "pools", "[pool-general]", "configuration", "pool-general", "unavailable", "1")
	if ignored := y.One(t, pool, "pool-general").IgnoreChanges; len(ignored) > 0 {
		t.Errorf("a pool with a count ignores %v", ignored)
	}

	scaling := run(t, "oci-one-domain", "").One(t, pool, "pool-general")
	scaling.Expect(t, "size", "2", placement+"[0].faultDomains", "[FAULT-DOMAIN-1 FAULT-DOMAIN-2 FAULT-DOMAIN-3]", placement+"[1]", "")
	if !slices.Equal(scaling.IgnoreChanges, []string{"size"}) {
		t.Errorf("an update would undo the autoscaler: it ignores %v", scaling.IgnoreChanges)
	}

	y = run(t, "oci-private", "")
	for zone, size := range map[string]string{"X-AD-1": "2", "X-AD-2": "0", "X-AD-3": "1"} {
		y.One(t, pool, "pool-general."+zone).Expect(t, "size", size, placement+"[0].availabilityDomain", "Uocm:"+zone)
	}
	y.One(t, pool, "pool-gpu").Expect(t, placement+"[0].availabilityDomain", "Uocm:X-AD-2", placement+"[1]", "")

	if few, many := run(t, "oci", ""), run(t, "oci", "nodePools: {general: {count: 1000, size: VM.Standard.A1.Flex}}"); len(few.Resources) != len(many.Resources) {
		t.Errorf("%d resources for 3 workers and %d for 1000", len(few.Resources), len(many.Resources))
	}
}

func TestShapes(t *testing.T) {
	for settings, want := range map[string]string{
		"size: small":          "VM.Standard.E5.Flex 1 4  amd64",
		"size: Large, cpus: 8": "VM.Standard.E5.Flex 4 16  amd64",
		"size: VM.Standard.A1.Flex, cpus: 3, memoryGiB: 24": "VM.Standard.A1.Flex 3 24  arm64",
		"size: vm.standard.a2.flex, cpus: 4":                "VM.Standard.A2.Flex 2 16  arm64",
		"size: VM.DenseIO.E5.Flex":                          "VM.DenseIO.E5.Flex 8 64 1 amd64",
		"size: VM.GPU.A10.1":                                "VM.GPU.A10.1    amd64",
	} {
		made := run(t, "oci", "oci: {"+ids+", groups: {a: {zones: [AD-2]}}}, nodePools: {a: {count: 1, "+settings+"}}").One(t, configuration, "pool-a")
		_, architecture, _ := strings.Cut(userData(made), "agent/linux-")
		got := strings.Join([]string{
			made.Get(launch + "shape"), made.Get(launch + "shapeConfig.ocpus"), made.Get(launch + "shapeConfig.memoryInGbs"), made.Get(launch + "shapeConfig.nvmes"), architecture[:5],
		}, " ")
		if got != want || strings.Contains(userData(made), "\n    mount_local /var/lib/containerd") != strings.Contains(want, "DenseIO") {
			t.Errorf("%s: got %q, want %q, with local disks pooled only if it has any", settings, got, want)
		}
	}
}

func TestVolumes(t *testing.T) {
	const volume, attachment = "oci:Core/volume:Volume", "oci:Core/volumeAttachment:VolumeAttachment"
	y := run(t, "oci-existing-vcn", "")
	y.One(t, volume, "control-plane-2").Expect(t, "sizeInGbs", "50", "availabilityDomain", "Uocm:X-AD-2", "definedTags", "")
	y.One(t, attachment, "control-plane-2").Expect(t, "device", "/dev/oracleoci/oraclevdb", "instanceId", "control-plane-2", "volumeId", "control-plane-2")
	y.One(t, volume, "pool-storage-1").Expect(t, "sizeInGbs", "500")
	y.One(t, attachment, "pool-storage-1").Expect(t, "device", "/dev/oracleoci/oraclevdc")
	contains(t, userData(y.One(t, instance, "pool-storage-1")), "mount_at /dev/oracleoci/oraclevdc /var/lib/longhorn\n")
	for _, r := range y.Of(instance, attachment) {
		if !r.DeleteBeforeReplace {
			t.Errorf("%s %s would be replaced while the old one holds its address or volume", r.Type, r.Name)
		}
	}
	general := run(t, "oci-one-domain", "").One(t, configuration, "pool-general")
	general.Expect(t, "instanceDetails.blockVolumes[0].createDetails.sizeInGbs", "200", "instanceDetails.blockVolumes[0].attachDetails.device", "/dev/oracleoci/oraclevdc")
	contains(t, userData(general), "mount_at /dev/oracleoci/oraclevdc /var/lib/containerd\n")
}

// Any input but these stops or replaces an instance.
var harmless = []string{"freeformTags", "createVnicDetails.nsgIds"}

func TestWhatStopsAMachinePassesItsGate(t *testing.T) {
	inputs := func(y tenancy) (machine, gate string) {
		m := y.One(t, instance, "etcd-1")
		if !m.Follows("etcd-1-gate") || !y.One(t, resource.GateToken, "etcd-1-gate").Follows("etcd-0") {
			t.Error("etcd-1 does not follow etcd-0 through its gate")
		}
		machine = fmt.Sprint(m.Inputs.Mappable())
		for _, path := range harmless {
			machine = strings.Replace(machine, m.Get(path), "", 1)
		}
		return machine, y.One(t, resource.GateToken, "etcd-1-gate").Get("disruptive")
	}
	machine, gate := inputs(run(t, "oci", ""))
	for changes, stops := range map[string]bool{
		"etcd: {count: 3, size: large}": true, "etcd: {count: 3, memoryGiB: 5}": true, "etcd: {count: 3, cpus: 4}": true,
		"etcd: {count: 3, size: VM.Standard.A1.Flex}": true, "etcd: {count: 3, image: ocid1.image.oc1.iad.other}": true,
		"etcd: {count: 3, diskGiB: 60}": true, "etcd: {count: 3, diskType: higher}": true, "ssh: {allowFrom: 10.0.0.0/8}": true,
		"oci: {" + ids + ", groups: {etcd: {zones: [AD-1]}}}": true,
		"etcd: {count: 5, volumeGiB: 60}":                     false, "kubernetes: {version: 1.36.1}": false, "tags: {team: a}": false,
		"versions: {etcd: 3.6.99}": false, "api: {access: private}": false, "pki: {generation: 2, rotation: prepare}": false,
		"oci: {" + ids + ", etcdBalancer: {allowFrom: 10.0.0.0/8}, groups: {etcd: {securityGroups: ocid1.networksecuritygroup.oc1.iad.a}}}": false,
	} {
		if m, g := inputs(run(t, "oci", changes)); (m != machine) != stops || (g != gate) != stops {
			t.Errorf("%s: the machine changes: %v, its gate: %v", changes, m != machine, g != gate)
		}
	}
}

func TestUserDataIsSmallAndHoldsNoSecret(t *testing.T) {
	key := "ssh-rsa " + strings.Repeat("A", 15992)
	y := run(t, "oci-existing-vcn", "name: "+strings.Repeat("n", 24)+", ssh: {allowFrom: 10.0.0.0/8, publicKey: "+key+"}")
	for _, m := range y.Of(instance, configuration) {
		metadata := m.Get("metadata") + m.Get(launch+"metadata")
		// Real OCIDs are some 55 characters longer, and it has three.
		if len(metadata) > 31000 || !strings.Contains(metadata, key) || m.Inputs.ContainsSecrets() || strings.Contains(userData(m), mock.Private) {
			t.Errorf("%s has %d bytes of metadata:\n%s", m.Name, len(metadata), userData(m))
		}
		if m.Get("instanceOptions.areLegacyImdsEndpointsDisabled")+m.Get(launch+"instanceOptions.areLegacyImdsEndpointsDisabled") != "true" {
			t.Errorf("%s answers requests for metadata that have no header", m.Name)
		}
	}
	contains(t, userData(run(t, "oci", `"oci:region": uk-gov-london-1`).One(t, instance, "etcd-0")),
		"post auth.uk-gov-london-1.oraclegovcloud.uk /v1/x509", "get objectstorage.uk-gov-london-1.oraclegovcloud.uk /n/acme/b/slipway-prod-")
}
