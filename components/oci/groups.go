package oci

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/internal/spec"
)

// A VNIC is in at most this many network security groups.
const maxSecurityGroups = 5

const containerdPath = "/var/lib/containerd"

var faultDomains = []string{"FAULT-DOMAIN-1", "FAULT-DOMAIN-2", "FAULT-DOMAIN-3"}

// group is what is planned, and then made, for all the machines of one group.
type group struct {
	GroupSettings
	name components.Group
	// key is that of its cloud-neutral settings, and ownKey that of its GroupSettings.
	key, ownKey string
	// pooled says that it is an instance pool, and scales that an autoscaler may size that.
	pooled, scales, holdsEtcd bool
	// zones are those that it has machines in, and places holds the zone of each machine.
	zones, places []string
	hardware      hardware
	query         imageQuery

	policy    pulumi.Resource
	image     pulumi.StringInput
	firewalls pulumi.StringArray
}

func (c *Cloud) planGroups(ctx *pulumi.Context, p *components.Problems) {
	s, unused := c.settings, maps.Clone(c.own.Groups)
	var names []string
	for key, shape := range settings.Sorted(s.Shapes()) {
		name, isPool := strings.CutPrefix(key, "nodePools.")
		g := &group{GroupSettings: c.own.Groups[name], name: components.Group(name), key: key, ownKey: "oci.groups." + name}
		var count int
		switch pool := s.NodePools[name]; {
		case isPool:
			count, g.pooled, g.scales = *pool.Count, !pool.FixedAddresses && !pool.Edge, *pool.Min < *pool.Max
		case key == "etcd":
			count, g.holdsEtcd = *s.Etcd.Count, true
		default:
			count, g.holdsEtcd, g.name = *s.ControlPlane.Count, !s.Etcd.Dedicated(), spec.ControlPlaneGroup
		}
		delete(unused, name)
		c.groups[g.name], names = g, append(names, name)
		c.place(g, min(max(count, 0), components.MaxNodes), p)
		g.checkExtras(len(s.FirewallGroups(g.name)), p)
		if c.planHardware(g, shape, p) {
			c.findImage(ctx, g, shape.Image, p)
		}
	}
	for name := range settings.Sorted(unused) {
		p.Say("oci.groups."+name, "names no group of machines", "use %s", strings.Join(names, ", "))
	}
}

// place deals machines out over the zones in rounds, so that most keep their place when counts change.
func (c *Cloud) place(g *group, count int, p *components.Problems) {
	known := c.settings.Network.Zones
	c.checkZones(g.ownKey+".zones", g.Zones, known, p)
	if g.zones = g.Zones; len(g.Zones) == 0 || p.Has(g.ownKey+".zones") {
		g.zones = known
	}
	wanted := g.countPerZone(count, known, p)
	if wanted != nil {
		g.zones = slices.DeleteFunc(slices.Clone(known), func(zone string) bool { return wanted[zone] == 0 })
	}
	for round := 0; len(g.places) < count; round++ {
		for _, zone := range g.zones {
			if len(g.places) < count && (wanted == nil || round < wanted[zone]) {
				g.places = append(g.places, zone)
			}
		}
	}
	if !g.pooled {
		g.zones = g.zones[:min(count, len(g.zones))]
	}
}

// countPerZone returns nil unless the group has counts that can be used.
func (g *group) countPerZone(count int, known []string, p *components.Problems) map[string]int {
	key := g.ownKey + ".perZone"
	if len(g.PerZone) == 0 || p.Has(key) {
		return nil
	}
	wanted, sum := map[string]int{}, 0
	for text, n := range settings.Sorted(g.PerZone) {
		zone := zoneOf(text, known)
		if _, twice := wanted[zone]; zone == "" || twice {
			p.Add(key+"."+text, *n, "name each of %s at most once", strings.Join(known, ", "))
		}
		wanted[zone], sum = *n, sum+*n
	}
	switch {
	case len(g.Zones) > 0:
		p.Say(key, settings.Set, "so is zones; keep one")
	case g.scales:
		p.Say(key, settings.Set, "an autoscaler decides how many machines the pool has; use zones")
	case sum != count:
		p.Say(key, fmt.Sprint("adds up to ", sum), "slipway:%s.count is %d", g.key, count)
	}
	if p.Has(key) {
		return nil
	}
	return wanted
}

// faultDomain spreads the machines that share a zone.
func (g *group) faultDomain(i int) string {
	return faultDomains[g.countIn(g.places[i], i)%len(faultDomains)]
}

// countIn returns how many of the first n machines are in a zone.
func (g *group) countIn(zone string, n int) int {
	return len(slices.DeleteFunc(slices.Clone(g.places[:n]), func(other string) bool { return other != zone }))
}

// A volume must hide nothing that the system or the agent has already written.
var volumePathPattern = regexp.MustCompile(`^/(var/lib|var/mnt|mnt|srv|opt|data)(/\w[\w.-]{0,39}){0,4}$`)

func (g *group) checkExtras(ownGroups int, p *components.Problems) {
	for i, id := range g.SecurityGroups {
		checkOCID(fmt.Sprintf("%s.securityGroups[%d]", g.ownKey, i), id, "networksecuritygroup", p)
	}
	if room := maxSecurityGroups - ownGroups; len(g.SecurityGroups) > room {
		p.Add(g.ownKey+".securityGroups", g.SecurityGroups, "a machine is in %d at most, and Slipway's own leave room for %d", maxSecurityGroups, room)
	}
	given := g.VolumePath
	g.VolumePath = path.Clean(cmp.Or(given, containerdPath))
	switch {
	case g.VolumeGiB > 0 && g.name.Core():
		p.Add(g.ownKey+".volumeGiB", g.VolumeGiB, "it is for pools; slipway:etcd.volumeGiB sizes etcd's")
	case given != "" && g.VolumeGiB == 0:
		p.Say(g.ownKey+".volumeGiB", settings.Missing, "without it there is no volume to mount at %s", given)
	case !volumePathPattern.MatchString(g.VolumePath) || slices.Contains([]string{"/var/lib", "/opt"}, g.VolumePath) ||
		strings.Contains(g.VolumePath+"/", "/slipway/"):
		p.Add(g.ownKey+".volumePath", given, "use /data, /mnt, /srv, or a directory of your own below one of them, /var/lib or /opt")
	}
}

// addFacts adds what of the group cannot change.
func (g *group) addFacts(traits *components.Traits) {
	switch {
	case g.holdsEtcd && len(g.places) > 0:
		traits.Fixed[g.ownKey+" (the zone of "+string(g.name)+"-0)"] = components.Fixed{
			Value: g.places[0], Why: "a volume cannot leave its availability domain, and this one may hold the only copy of etcd's data",
		}
	case g.pooled:
		value := map[bool]string{true: "set", false: "not set"}[len(g.PerZone) > 0]
		traits.Fixed[g.ownKey+".perZone"] = components.Fixed{Value: value, Why: "one instance pool and one for each zone cannot take each other's place"}
	case g.VolumeGiB > 0:
		traits.Growing[g.ownKey+".volumeGiB"] = g.VolumeGiB
		for i, zone := range g.places {
			traits.Fixed[fmt.Sprintf("%s (the zone of %s-%d)", g.ownKey, g.name, i)] = components.Fixed{Value: zone, Why: "its volume cannot leave its availability domain"}
		}
	}
}
