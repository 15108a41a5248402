package xen_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/standin/xen"
	"github.com/slipway/slipway/internal/xo"
	"github.com/slipway/slipway/test/mock"
)

func gib(n float64) string { return fmt.Sprint(n * xo.GiB) }

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// The mocks report no address for any VM, as a pool does until the guest tools run.
func TestExample(t *testing.T) {
	r := run(t, "tags: {team: platform, backup: ''}, "+site("tags: {general: [worker]}"))
	macs := map[string]bool{}
	for i, host := range []string{"host-a", "host-b", "host-c"} {
		core, worker := r.One(t, xo.VMToken, fmt.Sprint("control-plane-", i)), r.One(t, xo.VMToken, fmt.Sprint("pool-general-", i))
		ssd := []string{"repository/ssd-a", "repository/ssd-b"}[i%2]
		core.Expect(t, "nameLabel", fmt.Sprint("lab-control-plane-", i), "cpus", "2", "memoryMax", gib(4), "memoryMin", gib(4),
			"disks[0].size", gib(20), "disks[1]", "")
		worker.Expect(t, "cpus", "4", "memoryMax", gib(8), "memoryMin", gib(8), "disks[0].size", gib(40),
			"disks[1].nameLabel", fmt.Sprintf("lab-general-%d-ssd", i), "disks[1].size", gib(100), "disks[1].srId", ssd,
			"disks[2].size", gib(500), "disks[2].srId", "repository/bulk", "disks[3]", "",
			"tags", "[backup slipway.io/cluster=lab slipway.io/group=general slipway.io/host="+host+" team=platform worker]")
		for address, vm := range map[int]mock.Resource{11 + i: core, 30 + i: worker} {
			vm.Expect(t, "template", "template/debian-12-cloud", "hvmBootFirmware", "uefi", "affinityHost", "host/"+host, "disks[0].srId", ssd,
				"autoPoweron", "true", "networks[0].networkId", "network/servers", "networks[0].expectedIpCidr", "", "destroyCloudConfigVdiAfterBoot", "")
			mac := vm.Get("networks[0].macAddress")
			macs[mac] = true
			contains(t, vm.Get("cloudNetworkConfig"), "version: 1", mac, fmt.Sprintf("address: 10.200.0.%d/24", address), "gateway: 10.200.0.1", "- 10.200.0.1")
			contains(t, vm.Get("cloudConfig"), "#cloud-config\n", "name: slipway", "- ssh-ed25519 AAAA\n", "ssh_pwauth: false")
			r.One(t, resource.LANMachineToken, vm.Name).Expect(t, "address", fmt.Sprint("10.200.0.", address), "instance", vm.Name)
			if strings.Contains(fmt.Sprint(vm.Inputs), mock.Private) || !vm.DeleteBeforeReplace || !slices.Contains(vm.ReplaceOnChanges, "cloudConfig") {
				t.Errorf("%s holds a key, or is not replaced as it must be", vm.Name)
			}
		}
	}
	macs[run(t, "name: other").One(t, xo.VMToken, "control-plane-0").Get("networks[0].macAddress")] = true
	if len(macs) != 7 || len(r.Of(xo.VMToken)) != 6 {
		t.Errorf("want six VMs, and a MAC address for each and for another cluster's: %v", macs)
	}
}

func TestEachTierGetsADiskInOneOrder(t *testing.T) {
	r := run(t, `nodePools: {general: {count: 1, size: large, disks: {
		hdd: {sizeGiB: 3, repositories: h}, NVMe: {sizeGiB: 2, repositories: [nv]}, ssd: {sizeGiB: 1, repositories: [s]}}}}`)
	r.One(t, xo.VMToken, "pool-general-0").Expect(t, "cpus", "4", "memoryMax", gib(16), "disks[1].srId", "repository/s", "disks[1].size", gib(1),
		"disks[2].srId", "repository/nv", "disks[2].size", gib(2), "disks[3].srId", "repository/h", "disks[3].size", gib(3))
}

func TestAllOfAMachinesDisksAreWithinReachOfItsHost(t *testing.T) {
	r := run(t, "nodePools: {general: {count: 4, disks: {hdd: {sizeGiB: 1, repositories: [b, a1, a2, c]}}}}", func(p *xen.Pool, _ *mock.Run) {
		p.Local = map[string]string{"ssd-a": "host-a", "ssd-b": "host-b", "a1": "host-a", "a2": "host-a", "b": "host-b", "c": "host-c"}
	})
	for i, want := range [][3]string{{"host-a", "ssd-a", "a1"}, {"host-b", "ssd-b", "b"}, {"host-a", "ssd-a", "a2"}, {"host-b", "ssd-b", "b"}} {
		r.One(t, xo.VMToken, fmt.Sprint("pool-general-", i)).
			Expect(t, "affinityHost", "host/"+want[0], "disks[0].srId", "repository/"+want[1], "disks[1].srId", "repository/"+want[2])
	}
}

func TestDHCP(t *testing.T) {
	r := run(t, "addons: {}, nodePools: {general: {count: 1, dhcp: 10.200.0.128/25}}", func(_ *xen.Pool, r *mock.Run) {
		r.Extra = func(string) map[string]any {
			return map[string]any{"ipv4Addresses": []any{"10.128.0.1", "10.200.0.201"}}
		}
	})
	vm := r.One(t, xo.VMToken, "pool-general-0")
	vm.Expect(t, "networks[0].expectedIpCidr", "10.200.0.128/25")
	if config := vm.Get("cloudNetworkConfig"); !strings.Contains(config, "type: dhcp4") || strings.Contains(config, "10.200") {
		t.Error(config)
	}
	r.One(t, resource.LANMachineToken, vm.Name).Expect(t, "address", "10.200.0.201")
}

func TestWhatHaltsOrReplacesAVMPassesItsGate(t *testing.T) {
	gate := func(changes string) (*mock.Run, string) {
		r := run(t, changes, func(_ *xen.Pool, r *mock.Run) { r.WasReady = true })
		return r, r.One(t, resource.GateToken, "control-plane-1-gate").Get("disruptive")
	}
	r, before := gate("controlPlane: {}")
	if !r.One(t, xo.VMToken, "control-plane-1").Follows("control-plane-1-gate") || !r.One(t, resource.GateToken, "control-plane-1-gate").Follows("control-plane-0") {
		t.Error("the second machine does not follow its gate, or that the first machine")
	}
	if n := len(r.Of(resource.XenHandoverToken)); n != 3 {
		t.Errorf("%d members of etcd are held back until others have their data", n)
	}
	for _, changes := range []string{
		"controlPlane: {cpus: 8}", "controlPlane: {memoryGiB: 2}", "controlPlane: {diskGiB: 50}", "controlPlane: {image: newer}",
		"controlPlane: {}, network: {cidr: 10.200.0.0/24, gateway: 10.200.0.254}",
		"controlPlane: {}, xen: {pool: lab, template: debian-12-cloud, network: servers, repositories: [other]}",
	} {
		if _, after := gate(changes); after == before {
			t.Errorf("the gate does not see %s", changes)
		}
	}
	if _, after := gate("controlPlane: {}, tags: {a: b}"); after != before {
		t.Error("a tag would drain machines")
	}
}

func TestRecords(t *testing.T) {
	r := run(t, "dns: {name: K8s.Example.com., server: 10.200.0.2, keyName: Slipway., keySecret: 'c2Vj cmV0'}")
	r.One(t, resource.DNSRecordToken, "pool-general-2").Expect(t, "name", "general-2.k8s.example.com", "address", "10.200.0.32")
	api := r.One(t, resource.DNSRecordToken, "control-plane-api")
	api.Expect(t, "name", "api.k8s.example.com", "address", "10.200.0.10", "server", "10.200.0.2:53", "keyName", "slipway", "keyAlgorithm", "hmac-sha256", "ttl", "300")
	if secret := api.Inputs["keySecret"]; !secret.IsSecret() || secret.SecretValue().Element.StringValue() != "c2VjcmV0" || len(r.Of(resource.DNSRecordToken)) != 7 {
		t.Errorf("want seven records, with a secret key: %v", secret)
	}
}
