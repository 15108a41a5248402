package xen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/xo"
)

// inventory is what the settings name, as Xen Orchestra has it.
type inventory struct {
	// pool, network and allowed hold ids. The last are of the hosts that machines may stand on, in the order of their names.
	pool, network string
	allowed       []string
	// hosts holds the name of each of the pool's, by id.
	hosts map[string]string
	// Each look-up fetches every object of its kind, so none is made twice.
	templates    map[string]xo.Template
	repositories map[string]xo.Repository
}

// reason returns the last line of an error, where the plugin has put its own words.
func reason(err error) string {
	lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
	return strings.TrimSpace(lines[len(lines)-1])
}

// find looks up the pool, its hosts and the network, and reports whether the rest can be.
func (v *inventory) find(ctx *pulumi.Context, own *Settings, p *components.Problems) bool {
	pool, err := invoke(ctx, xo.GetPool, xo.Named{NameLabel: own.Pool})
	var all xo.Hosts
	if err == nil {
		all, err = invoke(ctx, xo.GetHosts, xo.InPool{PoolID: pool.ID})
	}
	if err != nil {
		p.Add("xen.pool", own.Pool, "Xen Orchestra must answer at xenorchestra:url or XOA_URL, and have one pool of that name (%s)", reason(err))
		return false
	}
	*v = inventory{pool: pool.ID, hosts: map[string]string{}, templates: map[string]xo.Template{}, repositories: map[string]xo.Repository{}}
	v.network = named(ctx, v, xo.GetNetwork, map[string]xo.Object{}, "xen.network", own.Network, p).ID

	slices.SortFunc(all.Hosts, func(a, b xo.Object) int {
		return cmp.Or(cmp.Compare(a.NameLabel, b.NameLabel), cmp.Compare(a.ID, b.ID))
	})
	for _, host := range all.Hosts {
		if v.hosts[host.ID] = host.NameLabel; len(own.Hosts) == 0 || slices.Contains(own.Hosts, host.NameLabel) {
			v.allowed = append(v.allowed, host.ID)
		}
	}
	names := slices.Sorted(maps.Values(v.hosts))
	for i, name := range own.Hosts {
		if !slices.Contains(names, name) {
			p.Add(fmt.Sprintf("xen.hosts[%d]", i), name, "the pool's hosts are %s", strings.Join(names, ", "))
		}
	}
	return true
}

// named returns the pool's object of a name, or records why it cannot. A name that is missing has been reported.
func named[T any](ctx *pulumi.Context, v *inventory, f xo.Function[xo.Within, T], known map[string]T, key, name string, p *components.Problems) T {
	found, ok := known[name]
	if ok || name == "" {
		return found
	}
	found, err := invoke(ctx, f, xo.Within{NameLabel: name, PoolID: v.pool})
	if err != nil {
		p.Add(key, name, "the pool must have exactly one of that name (%s)", reason(err))
	} else {
		known[name] = found
	}
	return found
}

// disk looks up the repositories of one of a group's disks.
func (v *inventory) disk(ctx *pulumi.Context, d disk, names []string, p *components.Problems) disk {
	for i, name := range names {
		key := fmt.Sprintf("%s[%d]", d.key, i)
		if slices.Index(names, name) < i {
			p.Add(key, name, "it is listed twice")
		}
		found := named(ctx, v, xo.GetRepository, v.repositories, key, name, p)
		if _, local := v.hosts[found.Container]; !local {
			found.Container = ""
		}
		d.repositories = append(d.repositories, repository{found.ID, found.Container})
	}
	return d
}

// design looks up what a group's machines are made of.
func (c *Cloud) design(ctx *pulumi.Context, group components.Group, shape components.Shape, p *components.Problems) *design {
	key := components.GroupKey(group)
	d := &design{named: resource.XenChoice{Key: "xen.template", Allowed: []string{c.own.Template}}}
	if shape.Image != "" {
		d.named = resource.XenChoice{Key: key + ".image", Allowed: []string{shape.Image}}
	}
	d.template = named(ctx, &c.inventory, xo.GetTemplate, c.templates, d.named.Key, d.named.Allowed[0], p)

	system := disk{name: "system", key: "xen.repositories", sizeKey: key + ".diskGiB", gib: hardwareOf(shape).disk}
	d.disks = []disk{c.disk(ctx, system, c.own.Repositories, p)}
	tiers := c.Settings.NodePools[string(group)].Disks
	for _, tier := range tiersOf(tiers) {
		own := key + ".disks." + tier
		data := disk{name: tier, key: own + ".repositories", sizeKey: own + ".sizeGiB", gib: tiers[tier].SizeGiB}
		d.disks = append(d.disks, c.disk(ctx, data, tiers[tier].Repositories, p))
	}
	switch d.keepHosts(c.allowed); {
	case len(d.hosts) > 0 || p.Has("xen.hosts", "xen.repositories", key+".disks"):
	case len(d.disks[0].reachedFrom(c.allowed...)) == 0:
		p.Add("xen.repositories", c.own.Repositories, "none of the hosts that machines may stand on reaches any of them")
	default:
		p.Say(key+".disks", "cannot be placed", "no host reaches a repository of every tier and one of slipway:xen.repositories")
	}
	return d
}
