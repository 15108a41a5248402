package components

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/spec"
)

// Use says what a subnet is for. Fixed addresses have subnets of their own so that no scaling
// group or balancer takes an address that a machine will need later.
type Use string

// The uses. One range may be listed under several.
const (
	FixedUse  Use = "fixed"
	PoolUse   Use = "pools"
	PublicUse Use = "public"
)

// Subnet is one range of the address plan.
type Subnet struct {
	Zone  string
	Use   Use
	Range netip.Prefix
}

// Addresses at the ends of a subnet that clouds keep for themselves.
const reservedFirst, reservedLast = 4, 1

// MaxZones is the most that ZonedSubnets can plan for.
const MaxZones = 6

// FlatSubnets plans one network with no zones: fixed addresses in its lower half, pools in its upper.
func FlatSubnets(cidr netip.Prefix, p *Problems) []Subnet {
	if !usable(cidr, 26, p) {
		return nil
	}
	return []Subnet{{Use: FixedUse, Range: spec.Part(cidr, 1, 0)}, {Use: PoolUse, Range: spec.Part(cidr, 1, 1)}}
}

// ZonedSubnets cuts a range in eighths. The first is shared out among the zones' fixed subnets,
// the second among their public ones, and each of the others is one zone's subnet for pools.
func ZonedSubnets(cidr netip.Prefix, zones []string, p *Problems) []Subnet {
	if !usable(cidr, 21, p) || len(zones) > MaxZones {
		return nil
	}
	var subnets []Subnet
	for i, zone := range zones {
		subnets = append(subnets,
			Subnet{zone, FixedUse, spec.Part(cidr, 6, i)},
			Subnet{zone, PublicUse, spec.Part(cidr, 6, 8+i)},
			Subnet{zone, PoolUse, spec.Part(cidr, 3, 2+i)})
	}
	return subnets
}

func usable(cidr netip.Prefix, bits int, p *Problems) bool {
	if !p.Has("network.cidr") && cidr.Bits() > bits {
		p.Add("network.cidr", cidr, "that is too small; use a /%d or larger", bits)
	}
	return !p.Has("network.cidr")
}

// Placement is where a single machine stands.
type Placement struct {
	Name, Zone string
	// Address is not valid for a machine whose private address the cloud or DHCP picks.
	Address netip.Addr
}

// Host numbers of each kind's first machine, in every fixed subnet.
const firstControlPlane, firstEtcd, firstWorker = 10, 20, 30

// place deals each group's machines out over the zones. Machine i has the same place whatever the count.
func place(s *Settings, subnets []Subnet, p *Problems) map[Group][]Placement {
	if listed := s.listed(); len(listed) > 0 {
		return listed
	}
	placer := placer{cidr: s.Network.CIDR, pools: s.NodePools, taken: s.TakenAddresses(), Problems: p}
	room := 0
	for _, subnet := range subnets {
		switch subnet.Use {
		case FixedUse:
			placer.subnets = append(placer.subnets, subnet)
		case PoolUse:
			room += spec.Size(subnet.Range) - reservedFirst - reservedLast
		}
	}
	machines := map[Group][]Placement{
		spec.ControlPlaneGroup: placer.group(spec.ControlPlaneGroup, "controlPlane", *s.ControlPlane.Count, s.ControlPlane.FirstAddress, firstControlPlane),
	}
	if s.Etcd.Dedicated() {
		machines[spec.EtcdGroup] = placer.group(spec.EtcdGroup, "etcd", *s.Etcd.Count, s.Etcd.FirstAddress, firstEtcd)
	}
	scaled := 0
	for _, name := range slices.Sorted(maps.Keys(s.NodePools)) {
		switch pool := s.NodePools[name]; {
		case pool.FixedAddresses:
			machines[Group(name)] = placer.group(Group(name), "nodePools."+name, *pool.Count, pool.FirstAddress, firstWorker)
		case pool.single():
			machines[Group(name)] = placer.deal(Group(name), *pool.Count)
		default:
			scaled += *pool.Max
		}
	}
	if scaled > room {
		p.Add("network.cidr", s.Network.CIDR, "that is too small: it has room for %d machines in pools, and they may have %d", room, scaled)
	}
	return machines
}

// TakenAddresses says, by address, what stands on a LAN where no machine may.
func (s *Settings) TakenAddresses() map[netip.Addr]string {
	taken := map[netip.Addr]string{}
	for _, server := range s.Network.Nameservers {
		taken[server] = "one of slipway:network.nameservers"
	}
	taken[s.Network.Gateway], taken[s.API.Address] = "slipway:network.gateway", "slipway:api.address"
	delete(taken, netip.Addr{})
	return taken
}

type placer struct {
	cidr    netip.Prefix
	subnets []Subnet
	pools   map[string]NodePoolSettings
	taken   map[netip.Addr]string
	*Problems
}

func (p placer) deal(group Group, count int) []Placement {
	machines := make([]Placement, count)
	for i := range machines {
		machines[i] = Placement{Name: fmt.Sprintf("%s-%d", group, i), Zone: p.subnets[i%len(p.subnets)].Zone}
	}
	return machines
}

func (p placer) group(group Group, key string, count int, first netip.Addr, host int) []Placement {
	key += ".firstAddress"
	if start := p.subnets[0].Range; first.IsValid() {
		if !start.Contains(first) || spec.HostNumber(start, first) < reservedFirst {
			p.Add(key, first, "use an address in %s, from %s on", start, spec.Host(start, reservedFirst))
			return nil
		}
		host = spec.HostNumber(start, first)
	}
	machines := p.deal(group, count)
	for i := range machines {
		m, subnet := &machines[i], p.subnets[i%len(p.subnets)].Range
		m.Address = spec.Host(subnet, host+i)
		switch other, taken := p.taken[m.Address]; {
		case host+i >= spec.Size(subnet)-reservedLast && first.IsValid():
			p.Add(key, first, "%s would fall beyond %s; use a lower address", m.Name, subnet)
			return nil
		case host+i >= spec.Size(subnet)-reservedLast:
			p.Add("network.cidr", p.cidr, "that is too small: %s would fall beyond %s", m.Name, subnet)
			return nil
		case taken && strings.Contains(other, "slipway:"):
			p.Add(key, machines[0].Address, "%s would be at %s, which is %s; give the group another firstAddress", m.Name, m.Address, other)
			return nil
		case taken:
			p.Add(key, machines[0].Address, "%s and %s would both be at %s; give one of the two groups another firstAddress", m.Name, other, m.Address)
			return nil
		}
		for _, name := range slices.Sorted(maps.Keys(p.pools)) {
			if leased := p.pools[name].DHCP; leased.Contains(m.Address) {
				p.Add(key, machines[0].Address, "%s would be at %s, which DHCP may give out (slipway:nodePools.%s.dhcp is %s)", m.Name, m.Address, name, leased)
				return nil
			}
		}
		p.taken[m.Address] = m.Name
	}
	return machines
}

func members(machines []Placement) []spec.Member {
	all := make([]spec.Member, len(machines))
	for i, m := range machines {
		all[i] = spec.Member{Name: m.Name, Address: m.Address}
	}
	return all
}
