package components

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/internal/spec"
)

// NodePoolSettings configures one pool of workers.
type NodePoolSettings struct {
	Count *int `json:"count" min:"0" max:"5000" doc:"Machines. With min and max, only the first size. Default: min."`
	Min   *int `json:"min" needs:"scaling" min:"0" max:"5000" doc:"The least that an autoscaler may leave."`
	Max   *int `json:"max" needs:"scaling" min:"1" max:"5000" doc:"The most that an autoscaler may ask for."`
	Shape
	Labels          map[string]string       `json:"labels" doc:"Node labels."`
	Taints          []string                `json:"taints" doc:"Node taints, each key=value:Effect or key:Effect."`
	MaxUnavailable  int                     `json:"maxUnavailable" default:"1" min:"1" max:"5000" doc:"Nodes that a change may take out of service at once."`
	Spot            bool                    `json:"spot" needs:"spot" doc:"Use capacity that the cloud may take back."`
	FixedAddresses  bool                    `json:"fixedAddresses" doc:"Single machines on fixed addresses instead of a scaling group."`
	FirstAddress    netip.Addr              `json:"firstAddress" doc:"With fixedAddresses, that of the first machine. Default: host 30 of the fixed subnet."`
	Edge            bool                    `json:"edge" needs:"public" doc:"Single machines with lasting public addresses, and ports 80 and 443 open to the world."`
	PublicAddresses []string                `json:"publicAddresses" needs:"public" doc:"For an edge pool, the ids of public addresses that you own. Default: new ones."`
	DHCP            netip.Prefix            `json:"dhcp" needs:"dhcp" doc:"Let DHCP give the machines their addresses, from this range. The firewall takes all of it for nodes."`
	Disks           map[string]DiskSettings `json:"disks" needs:"lan" doc:"Data disks by storage tier: ssd, nvme or hdd."`
}

func (s NodePoolSettings) single() bool { return s.FixedAddresses || s.Edge || s.DHCP.IsValid() }

// nodes returns how many Kubernetes nodes there may be.
func (s *Settings) nodes() int {
	n := *s.ControlPlane.Count
	for _, pool := range s.NodePools {
		n += *pool.Max
	}
	return n
}

func (s *Settings) checkPools(onLAN, flat bool, p *Problems) {
	for _, name := range slices.Sorted(maps.Keys(s.NodePools)) {
		key, pool := "nodePools."+name, s.NodePools[name]
		if !namePattern.MatchString(name) {
			p.Say(key, "is not a usable name", nameRule)
		} else if Group(name).Core() {
			p.Say(key, "is not a usable name", "Slipway's own machines have it")
		}
		pool.complete("medium")
		pool.checkCounts(key, p)
		// A LAN has no scaling groups, and its edge machines stand among the others.
		if onLAN && !pool.DHCP.IsValid() {
			pool.FixedAddresses = true
		}
		pool.checkAddresses(key, s.Network.Airgapped, flat, p)
		pool.checkScheduling(key, p)
		pool.checkDisks(key, p)
		s.NodePools[name] = pool
	}
	if len(s.NodePools) > MaxPools {
		p.Say("nodePools", fmt.Sprintf("has %d pools", len(s.NodePools)), "the limit is %d", MaxPools)
	}
	if n := s.nodes(); n > MaxNodes && !p.Has("nodePools", "controlPlane.count") {
		p.Say("nodePools", fmt.Sprintf("makes for up to %d nodes with the control plane", n), "the limit is %d", MaxNodes)
	}
}

func (s *NodePoolSettings) checkCounts(key string, p *Problems) {
	switch {
	case p.Has(key+".count", key+".min", key+".max"):
	case (s.Min == nil) != (s.Max == nil):
		p.Say(key, "has only one of min and max", "give both or neither")
	case s.Min == nil && s.Count == nil:
		p.Say(key+".count", settings.Missing, "say how many machines the pool has")
	case s.Min == nil:
	case s.single():
		p.Add(key+".max", *s.Max, "a pool with edge or fixedAddresses is not a scaling group; give only count")
	case *s.Min > *s.Max:
		p.Add(key+".min", *s.Min, "it is above max, which is %d", *s.Max)
	case s.Count != nil && (*s.Count < *s.Min || *s.Count > *s.Max):
		p.Add(key+".count", *s.Count, "it lies outside min and max, %d to %d", *s.Min, *s.Max)
	}
	s.Count = cmp.Or(s.Count, s.Min, new(0))
	s.Min, s.Max = cmp.Or(s.Min, s.Count), cmp.Or(s.Max, s.Count)
}

func (s *NodePoolSettings) checkAddresses(key string, airgapped, flat bool, p *Problems) {
	if s.DHCP.IsValid() && (s.FixedAddresses || s.FirstAddress.IsValid()) {
		p.Add(key+".dhcp", s.DHCP, "the pool also asks for fixed addresses; remove fixedAddresses and firstAddress, or dhcp")
	} else if s.FirstAddress.IsValid() && !s.FixedAddresses {
		p.Add(key+".firstAddress", s.FirstAddress, "it needs fixedAddresses: true")
	}
	if s.Edge && s.FixedAddresses && !flat {
		p.Add(key+".fixedAddresses", true, "edge machines stand in public subnets, where the cloud picks their private addresses")
	}
	if s.Edge && airgapped {
		p.Add(key+".edge", true, "an air-gapped network (slipway:network.airgapped) has no public addresses")
	}
	if s.Spot && s.single() {
		p.Add(key+".spot", true, "only a scaling group replaces machines that the cloud takes back; remove edge and fixedAddresses")
	}
	if n := len(s.PublicAddresses); n > 0 && (!s.Edge || n > *s.Count) {
		p.Add(key+".publicAddresses", s.PublicAddresses, "it needs edge: true and a machine for each address")
	}
}

func (s *NodePoolSettings) checkScheduling(key string, p *Problems) {
	for _, name := range slices.Sorted(maps.Keys(s.Labels)) {
		if err := checkLabel(name, s.Labels[name]); err != nil {
			p.Add(key+".labels."+name, s.Labels[name], "%v", err)
		} else if name == spec.ControlPlaneRole {
			p.Add(key+".labels."+name, s.Labels[name], "that label would draw the control plane's pods onto workers")
		}
	}
	seen := map[spec.Taint]bool{}
	for i, text := range s.Taints {
		taint, err := parseTaint(text)
		if taint.Value = ""; err == nil && seen[taint] {
			err = errors.New("another taint has that key and effect")
		}
		if seen[taint] = true; err != nil {
			p.Add(fmt.Sprintf("%s.taints[%d]", key, i), text, "%v", err)
		}
	}
}

func checkLabel(key, value string) error {
	if why := append(validation.IsQualifiedName(key), validation.IsValidLabelValue(value)...); len(why) > 0 {
		return errors.New(why[0])
	}
	return nil
}

func parseTaint(text string) (spec.Taint, error) {
	pair, effect, _ := strings.Cut(text, ":")
	key, value, _ := strings.Cut(pair, "=")
	for _, known := range []string{"NoSchedule", "PreferNoSchedule", "NoExecute"} {
		if strings.EqualFold(strings.TrimSpace(effect), known) {
			taint := spec.Taint{Key: strings.TrimSpace(key), Value: strings.TrimSpace(value), Effect: known}
			return taint, checkLabel(taint.Key, taint.Value)
		}
	}
	return spec.Taint{}, errors.New("write key=value:Effect, where Effect is NoSchedule, PreferNoSchedule or NoExecute")
}
