package components

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/internal/spec"
)

var suffixPattern = regexp.MustCompile(`-[a-z0-9]{1,30}$`)

// listed returns, by group, the existing machines that the settings name. It is empty where the cloud makes them.
func (s *Settings) listed() map[Group][]Placement {
	groups := map[Group][]Placement{}
	if s.SSH == nil {
		return groups
	}
	// The shorter name first, so that 2 comes before 10.
	for _, name := range slices.SortedFunc(maps.Keys(s.SSH.Machines), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }) {
		groups[spec.GroupOf(name)] = append(groups[spec.GroupOf(name)], Placement{Name: name, Address: s.SSH.Machines[name].Address})
	}
	return groups
}

// countListed checks the names of existing machines, and takes each group's count from them.
func (s *Settings) countListed(traits Traits, p *Problems) {
	if !slices.Contains(traits.Features, "existing") {
		return
	}
	s.SSH = cmp.Or(s.SSH, &SSHSettings{})
	given := maps.Clone(s.SSH.Machines)
	clear(s.SSH.Machines)
	for _, typed := range slices.Sorted(maps.Keys(given)) {
		key, name := "ssh.machines."+typed, strings.ToLower(strings.TrimSpace(typed))
		_, pool := s.NodePools[string(spec.GroupOf(name))]
		if _, twice := s.SSH.Machines[name]; twice {
			p.Say(key, "is given twice", "keep one")
		} else if !suffixPattern.MatchString(name) || !pool && !spec.GroupOf(name).Core() {
			p.Say(key, "is not a usable name", "write control-plane, etcd or a key of slipway:nodePools, a hyphen, and up to 30 letters and digits")
		} else {
			s.SSH.Machines[name] = given[typed]
		}
	}
	groups := s.listed()
	count := func(group Group, stated *int, shape Shape) *int {
		if shape.Size != "" {
			p.Add(GroupKey(group)+".size", shape.Size, "cloud %s takes the machines as they are; remove it", traits.Name)
		}
		n := len(groups[group])
		if stated != nil && *stated != n && !p.Has("ssh.machines") {
			p.Add(GroupKey(group)+".count", *stated, "slipway:ssh.machines lists %d; leave the count out", n)
		}
		return &n
	}
	if len(groups[spec.ControlPlaneGroup]) == 0 {
		p.Say("ssh.machines.control-plane-0", settings.Missing, "list the control plane's machines, each with its address")
	} else {
		s.ControlPlane.Count = count(spec.ControlPlaneGroup, s.ControlPlane.Count, s.ControlPlane.Shape)
	}
	if n := count(spec.EtcdGroup, s.Etcd.Count, s.Etcd.Shape); *n > 0 {
		s.Etcd.Count = n
	}
	for _, name := range slices.Sorted(maps.Keys(s.NodePools)) {
		pool := s.NodePools[name]
		pool.Count = count(Group(name), pool.Count, pool.Shape)
		s.NodePools[name] = pool
	}
}
