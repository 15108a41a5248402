package xen

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/internal/spec"
)

// Settings is what only Xen Orchestra can be told. Its objects go by the names that it shows.
type Settings struct {
	Pool            string              `json:"pool" doc:"The pool of hosts. Required."`
	Template        string              `json:"template" doc:"A Debian or Ubuntu template with cloud-init and one disk, for groups that name no image. Required."`
	Network         string              `json:"network" doc:"The network that has slipway:network.cidr. Required."`
	Repositories    []string            `json:"repositories" doc:"The storage repositories that system disks are spread over. Required."`
	Hosts           []string            `json:"hosts" doc:"The hosts that machines are spread over. Default: all of the pool's."`
	Tags            map[string][]string `json:"tags" doc:"Further tags for the VMs of etcd, control-plane or a pool, by that name."`
	UpgradePackages bool                `json:"upgradePackages" doc:"Upgrade the template's packages at a machine's first boot."`
}

// hardware is a group's, in vCPUs and GiB.
type hardware struct{ cpus, memory, disk int }

var sizes = map[string]hardware{"small": {2, 4, 40}, "medium": {2, 8, 40}, "large": {4, 16, 40}}

func hardwareOf(shape components.Shape) hardware {
	size := sizes[shape.Size]
	return hardware{cmp.Or(shape.CPUs, size.cpus), cmp.Or(shape.MemoryGiB, size.memory), cmp.Or(shape.DiskGiB, size.disk)}
}

// groupsOf returns the shape of each group.
func groupsOf(s *components.Settings) map[components.Group]components.Shape {
	groups := map[components.Group]components.Shape{spec.ControlPlaneGroup: s.ControlPlane.Shape}
	if s.Etcd.Dedicated() {
		groups[spec.EtcdGroup] = s.Etcd.Shape
	}
	for name, pool := range s.NodePools {
		groups[components.Group(name)] = pool.Shape
	}
	return groups
}

// check reports what needs no look-up.
func (own *Settings) check(s *components.Settings, p *components.Problems) {
	for _, required := range []struct{ key, value, what string }{
		{"xen.pool", own.Pool, "the pool"}, {"xen.network", own.Network, "the machines' network"},
		{"xen.repositories", strings.Join(own.Repositories, ""), "the storage repositories for system disks"},
	} {
		if required.value == "" {
			p.Say(required.key, settings.Missing, "name %s, as Xen Orchestra shows it", required.what)
		}
	}
	groups := groupsOf(s)
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		key, shape := components.GroupKey(group), groups[group]
		if _, ok := sizes[shape.Size]; !ok {
			p.Add(key+".size", shape.Size, "cloud xen has small, medium and large, and takes cpus and memoryGiB")
		}
		if shape.Image == "" && own.Template == "" {
			p.Say("xen.template", settings.Missing, "name a template with cloud-init, as Xen Orchestra shows it")
		}
		const rule = "on cloud xen a disk is what its storage repository makes it; remove it"
		if shape.DiskType != "" {
			p.Add(key+".diskType", shape.DiskType, rule)
		}
		if shape.DiskIOPS != 0 {
			p.Add(key+".diskIops", shape.DiskIOPS, rule)
		}
	}
	if s.Etcd.VolumeGiB != 0 {
		p.Add("etcd.volumeGiB", s.Etcd.VolumeGiB, "on cloud xen no disk outlives its VM, so etcd's data lies on the system disk; set diskGiB")
	}
	own.checkTags(s, p)
	if key := s.SSH.PublicKey; key != "" {
		if _, _, _, rest, err := ssh.ParseAuthorizedKey([]byte(key)); err != nil || len(rest) > 0 {
			p.Say("ssh.publicKey", "is not one public key", "give one line of an authorized_keys file")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.NodePools)) {
		completeDisks("nodePools."+name, s.NodePools[name].Disks, p)
	}
}

// devices are those of a VM's data disks, in the order of their making. Xen Orchestra keeps the fourth place for a CD.
var devices = []string{"/dev/xvdb", "/dev/xvdc", "/dev/xvde"}

// tiersOf returns the tiers that have a disk, in the order of a VM's list.
func tiersOf(disks map[string]components.DiskSettings) []string {
	return slices.DeleteFunc(slices.Clone(components.Tiers), func(tier string) bool { _, has := disks[tier]; return !has })
}

func completeDisks(pool string, disks map[string]components.DiskSettings, p *components.Problems) {
	for i, tier := range tiersOf(disks) {
		d := disks[tier]
		if d.SizeGiB == 0 {
			p.Say(pool+".disks."+tier+".sizeGiB", settings.Missing, "say how large each machine's disk is")
		}
		if len(d.Repositories) == 0 {
			p.Say(pool+".disks."+tier+".repositories", settings.Missing, "name the storage repositories that are of this tier")
		}
		d.Device = devices[i]
		disks[tier] = d
	}
}

// firstControlPlane leaves host 10, where other clouds begin, for the API's address.
const firstControlPlane = 11

// completeNetwork fills in the defaults that follow from network.cidr.
func completeNetwork(s *components.Settings) {
	n := &s.Network
	if !n.CIDR.Addr().Is4() {
		return
	}
	if n.Gateway = cmp.Or(n.Gateway, spec.Host(n.CIDR, 1)); len(n.Nameservers) == 0 {
		n.Nameservers = []netip.Addr{n.Gateway}
	}
	s.ControlPlane.FirstAddress = cmp.Or(s.ControlPlane.FirstAddress, spec.Host(n.CIDR, firstControlPlane))
}
