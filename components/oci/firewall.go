package oci

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/oci/sdk/core"
	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/internal/spec"
)

// The ends of flows that only OCI has. The bastion is an address, not a network security group.
const (
	etcdBalancer components.FirewallGroup = "etcd-balancer"
	theBastion   components.FirewallGroup = "bastion"
)

// Protocols, by their numbers.
const icmp, tcp, udp = "1", "6", "17"

// maxRules is how many a network security group holds, both directions together.
const maxRules = 120

// rule is a flow as one of its ends enforces it.
type rule struct {
	components.Flow
	out bool
}

func (r rule) owner() components.FirewallGroup {
	if r.out {
		return r.From
	}
	return r.To
}

// rules returns, by name, the table's flows with those of OCI's own settings and the ways out.
func (c *Cloud) rules(table []components.Flow) map[string]rule {
	rules := map[string]rule{}
	add := func(f components.Flow, out bool) {
		name := fmt.Sprintf("%s-%s-%d-%d-from-%s", f.To, f.Protocol, f.FirstPort, f.LastPort, cmp.Or(string(f.From), f.Range.String()))
		if out {
			name = string(f.From) + "-out"
		}
		rules[name] = rule{f, out}
	}
	for _, f := range slices.Concat(table, c.ownFlows()) {
		switch absent := !*c.own.APIBalancer; {
		case absent && f.From == firewall.Balancer:
			continue
		case absent && f.To == firewall.Balancer:
			f.To = firewall.ControlPlane
		case f.From == firewall.Balancer || f.From == etcdBalancer:
			add(f, true)
		}
		add(f, false)
	}
	add(components.Flow{From: firewall.Machines, Range: netip.MustParsePrefix(anywhere), Protocol: firewall.Any, Why: "everything out"}, true)
	return rules
}

func (c *Cloud) ownFlows() (flows []components.Flow) {
	connect := func(from components.FirewallGroup, source netip.Prefix, to components.FirewallGroup, port int, why string) {
		flows = append(flows, components.Flow{From: from, Range: source, To: to, Protocol: firewall.TCP, FirstPort: port, LastPort: port, Why: why})
	}
	for _, source := range c.own.ICMPFrom {
		flows = append(flows, components.Flow{Range: source, To: firewall.Machines, Protocol: firewall.Ping, Why: "ping"},
			components.Flow{Range: source, To: firewall.Machines, Protocol: firewall.TooBig, Why: "path MTU discovery"})
	}
	if c.own.EtcdBalancer != nil {
		for _, source := range c.own.EtcdBalancer.AllowFrom {
			connect("", source, etcdBalancer, spec.EtcdClientPort, "etcd for your clients")
		}
		connect(etcdBalancer, netip.Prefix{}, firewall.Etcd, spec.EtcdClientPort, "etcd through its balancer")
	}
	if c.own.Bastion != nil {
		connect(theBastion, netip.Prefix{}, firewall.ControlPlane, c.settings.API.Port, "API through the bastion")
		if c.settings.SSH != nil {
			connect(theBastion, netip.Prefix{}, firewall.Machines, 22, "SSH through the bastion")
		}
	}
	return flows
}

// rangeKeys names the settings that add rules to each group.
var rangeKeys = map[components.FirewallGroup]string{
	firewall.Machines: "ssh.allowFrom or slipway:oci.icmpFrom", firewall.Nodes: "network.nodePortsFrom", etcdBalancer: "oci.etcdBalancer.allowFrom",
}

func (c *Cloud) checkRules(p *components.Problems) {
	counts := map[components.FirewallGroup]int{}
	for _, r := range c.rules(components.Flows(c.settings)) {
		counts[r.owner()]++
	}
	for group, n := range settings.Sorted(counts) {
		if n > maxRules {
			p.Say(cmp.Or(rangeKeys[group], "api.allowFrom"), "has too many ranges", "network security group %s would have %d rules, and OCI allows %d", group, n, maxRules)
		}
	}
}

// Firewall implements components.Cloud.
func (c *Cloud) Firewall(ctx *pulumi.Context, name string, flows []components.Flow, opts ...pulumi.ResourceOption) (groups []pulumi.Resource, err error) {
	rules := c.rules(flows)
	for _, r := range settings.Sorted(rules) {
		if group := r.owner(); c.firewalls[group] == nil {
			made, err := core.NewNetworkSecurityGroup(ctx, name+"-"+string(group), &core.NetworkSecurityGroupArgs{
				CompartmentId: c.compartment(), DisplayName: c.displayName(string(group)), FreeformTags: c.tags(), VcnId: c.vcnID,
			}, opts...)
			if err != nil {
				return nil, err
			}
			c.firewalls[group], groups = made.ID(), append(groups, made)
		}
	}
	for label, r := range settings.Sorted(rules) {
		if _, err := core.NewNetworkSecurityGroupSecurityRule(ctx, name+"-"+label, c.ruleArgs(r), opts...); err != nil {
			return nil, err
		}
	}
	return groups, nil
}

// peer returns the other end of a rule, and its type.
func (c *Cloud) peer(group components.FirewallGroup, addresses netip.Prefix) (pulumi.StringInput, pulumi.String) {
	switch group {
	case "":
		return pulumi.String(addresses.String()), "CIDR_BLOCK"
	case theBastion:
		return pulumi.Sprintf("%s/32", c.bastionAddress), "CIDR_BLOCK"
	}
	return c.firewalls[group], "NETWORK_SECURITY_GROUP"
}

func (c *Cloud) ruleArgs(r rule) *core.NetworkSecurityGroupSecurityRuleArgs {
	args := &core.NetworkSecurityGroupSecurityRuleArgs{NetworkSecurityGroupId: c.firewalls[r.owner()], Description: pulumi.String(r.Why)}
	if r.out {
		args.Direction = pulumi.String("EGRESS")
		args.Destination, args.DestinationType = c.peer(r.To, r.Range)
	} else {
		args.Direction = pulumi.String("INGRESS")
		args.Source, args.SourceType = c.peer(r.From, r.Range)
	}
	first, last := pulumi.Int(r.FirstPort), pulumi.Int(r.LastPort)
	switch r.Protocol {
	case firewall.TCP:
		args.Protocol, args.TcpOptions = pulumi.String(tcp), &core.NetworkSecurityGroupSecurityRuleTcpOptionsArgs{
			DestinationPortRange: &core.NetworkSecurityGroupSecurityRuleTcpOptionsDestinationPortRangeArgs{Min: first, Max: last},
		}
	case firewall.UDP:
		args.Protocol, args.UdpOptions = pulumi.String(udp), &core.NetworkSecurityGroupSecurityRuleUdpOptionsArgs{
			DestinationPortRange: &core.NetworkSecurityGroupSecurityRuleUdpOptionsDestinationPortRangeArgs{Min: first, Max: last},
		}
	case firewall.TooBig:
		args.Protocol, args.IcmpOptions = pulumi.String(icmp), &core.NetworkSecurityGroupSecurityRuleIcmpOptionsArgs{Type: pulumi.Int(3), Code: pulumi.Int(4)}
	case firewall.Ping:
		args.Protocol, args.IcmpOptions = pulumi.String(icmp), &core.NetworkSecurityGroupSecurityRuleIcmpOptionsArgs{Type: pulumi.Int(8)}
	case firewall.Any:
		args.Protocol = pulumi.String("all")
	}
	return args
}
