//go:build e2e

package xen_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/xo"
	h "github.com/slipway/slipway/test/harness"
)

const (
	tiers      = "disks: {ssd: {sizeGiB: 100, repositories: [ssd-a, ssd-b]}, hdd: {sizeGiB: 500, repositories: [bulk]}}"
	leasedPool = "leased: {count: 1, dhcp: 10.200.0.128/25}"
)

func pools(general string) string {
	return "nodePools: {general: {count: 2, " + general + "}, " + leasedPool + "}"
}

func site(template, rest string) string {
	return "xen: {pool: lab, template: " + template + ", network: servers, " + rest + "}"
}

// each returns the events of machines that go through two steps one after the other.
func each(first, second string, machines ...string) string {
	var events []string
	for _, name := range machines {
		events = append(events, first+" "+name, second+" "+name)
	}
	return strings.Join(events, ", ")
}

// TestChanges follows one cluster. No machine boots, so gates keep the order but wait for nothing: TestBooted has them wait.
func TestChanges(t *testing.T) {
	s := start(t, "changes", "protect: false, "+pools("image: stores, "+tiers))
	core := h.Names("control-plane", 3)
	expect := func(what, changes, want string, args ...string) {
		t.Helper()
		if got := s.run(t, changes, append(up, args...)...); got != want {
			t.Fatalf("%s: got %q, want %q", what, got, want)
		}
	}
	s.run(t, "", "preview")
	if events := s.run(t, "", up...); strings.Count(events, "create") != 6 {
		t.Fatalf("want six VMs: %s", events)
	}
	made := s.pool.VMs()

	s.pool.Edition, s.pool.Hosts = "-rebuilt", append(s.pool.Hosts, "host-0")
	s.run(t, "", "preview", "--refresh", "--expect-no-changes")
	expect("a rebuilt template, a new host, more repositories and tags",
		"tags: {team: platform}, "+site("debian-12-cloud", "repositories: [ssd-c, ssd-b, ssd-a], upgradePackages: true"), "")
	for i, vm := range s.pool.VMs() {
		if was := made[i]; vm.ID != was.ID || vm.AffinityHost != was.AffinityHost || fmt.Sprint(vm.Disks) != fmt.Sprint(was.Disks) {
			t.Fatalf("%s has changed from %+v to %+v", vm.NameLabel, was.VM, vm.VM)
		}
		h.Contains(t, fmt.Sprint(vm.Tags), "team=platform")
	}

	grown := strings.Replace(tiers, "100", "200", 1)
	expect("more memory, and a larger disk", "controlPlane: {count: 3, cpus: 2, memoryGiB: 6, diskGiB: 20}, "+pools("image: stores, "+grown),
		each("halt", "start", append(core, "general-0", "general-1")...))
	if vms := s.pool.VMs(); vms[2].MemoryMax != 6*xo.GiB || vms[4].Disks[1].Size != 200*xo.GiB {
		t.Fatalf("the sizes have not changed: %+v", vms)
	}

	for changes, want := range map[string]string{
		pools("image: stores, " + tiers):                                                                             "slipway:nodePools.general.disks.ssd.sizeGiB is 100: the disks have 200 GiB and cannot shrink",
		pools("image: newer, " + grown):                                                                              "slipway:nodePools.general.image cannot change for general-",
		pools("image: stores, disks: {hdd: {sizeGiB: 500, repositories: [bulk]}}"):                                   "slipway:nodePools.general.disks cannot change",
		"controlPlane: {count: 1, cpus: 2, memoryGiB: 6, diskGiB: 20, image: newer}":                                 "the only copy of etcd's data",
		"xen: {pool: lab, template: debian-12-cloud, network: other, repositories: [ssd-a, ssd-b]}, ssh: {user: me}": "slipway:xen.network is network/other",
	} {
		printed, events, err := s.try(t, changes, up...)
		if err == nil || events != "" {
			t.Fatalf("%s: got %v and %q, want a refusal", changes, err, events)
		}
		h.Contains(t, printed, want)
	}

	expect("a new template, and new name servers", site("debian-13-cloud", "repositories: [ssd-a, ssd-b]")+
		", network: {cidr: 10.200.0.0/24, nameservers: [10.200.0.2]}", each("delete", "create", append(core, "leased-0")...))
	vms := s.pool.VMs()
	h.Contains(t, vms[0].CloudNetworkConfig, "10.200.0.2")
	if vms[3].ID != made[3].ID || vms[3].CloudNetworkConfig != made[3].CloudNetworkConfig || vms[0].Networks[0] != made[0].Networks[0] {
		t.Fatalf("a VM with data, or a MAC address, has changed: %+v", vms)
	}

	h.Check(t, s.pool.Remove(vms[1].ID))
	expect("a VM that was deleted by hand", "", "create control-plane-1", "--refresh")

	s.pool.TemplateGiB = 25
	printed, events, err := s.try(t, "controlPlane: {count: 3, cpus: 2, memoryGiB: 6, diskGiB: 20, image: large}", up...)
	if err == nil || events != each("delete", "create", core[0]) {
		t.Fatalf("a template that is too large: got %v and %q, want it to stop at the first machine", err, events)
	}
	h.Contains(t, printed, "slipway:controlPlane.diskGiB is 20: the template's disk is larger; use 25 or more")

	if s.run(t, "", destroy...); len(s.pool.VMs()) > 0 {
		t.Fatalf("left by the destroy: %+v", s.pool.VMs())
	}
}
