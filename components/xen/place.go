package xen

import (
	"slices"

	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/xo"
)

// repository is a storage repository. host is the id of the only one that reaches it, or empty if it is shared.
type repository struct{ id, host string }

// disk is one that every machine of a group has. key and sizeKey are those of its repositories and its size in the config.
type disk struct {
	name, key, sizeKey string
	gib                int
	repositories       []repository
}

// reachedFrom returns the ids of the disk's repositories that any of the hosts reaches.
func (d disk) reachedFrom(hosts ...string) (ids []string) {
	for _, r := range d.repositories {
		if r.host == "" || slices.Contains(hosts, r.host) {
			ids = append(ids, r.id)
		}
	}
	return ids
}

// design is what the machines of a group are made of. The first disk is the system's.
type design struct {
	template xo.Template
	// named holds the template's name, with the key that gives it.
	named resource.XenChoice
	disks []disk
	// hosts are the ids of those that reach a repository for every disk.
	hosts []string
}

// keepHosts sets the design's hosts to those of all that can run its machines.
func (d *design) keepHosts(all []string) {
	d.hosts = slices.DeleteFunc(slices.Clone(all), func(host string) bool {
		return slices.ContainsFunc(d.disks, func(k disk) bool { return len(k.reachedFrom(host)) == 0 })
	})
}

// layout deals a group's machines out over the hosts, and each of their disks over the repositories that the host reaches.
func (d *design) layout(index int) resource.XenLayout {
	host := d.hosts[index%len(d.hosts)]
	l := resource.XenLayout{
		Origin: resource.XenOrigin{Template: d.template.ID, Firmware: d.template.Firmware, Host: host}, Template: d.named, Hosts: d.hosts,
	}
	for _, k := range d.disks {
		reached, turn := k.reachedFrom(host), index
		if len(reached) < len(k.repositories) {
			turn /= len(d.hosts) // the machines of this host alone take turns
		}
		l.Origin.Repositories = append(l.Origin.Repositories, reached[turn%len(reached)])
		l.Repositories = append(l.Repositories, resource.XenChoice{Key: k.key, Allowed: k.reachedFrom(d.hosts...)})
	}
	return l
}
