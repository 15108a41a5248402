package components

import (
	"net/netip"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
)

var anywhere = netip.MustParsePrefix("0.0.0.0/0")

// Flows returns the firewall table of completed settings, to which add-ons add their own. Every cloud enforces this one table.
func Flows(s *Settings) []Flow {
	const tcp, udp = firewall.TCP, firewall.UDP
	const machines, nodes, etcd, controlPlane = firewall.Machines, firewall.Nodes, firewall.Etcd, firewall.ControlPlane
	var flows firewall.Flows
	between, from := flows.Between, flows.From
	port, network := s.API.Port, []netip.Prefix{s.Network.CIDR}

	people := s.API.AllowFrom
	if s.API.Access == "private" {
		people = slices.Concat(network, people)
	}
	from(people, firewall.Balancer, tcp, port, port, "API for people")
	between(firewall.Balancer, controlPlane, tcp, port, port, "API through the balancer")
	between(nodes, controlPlane, tcp, port, port, "API for nodes")
	between(controlPlane, etcd, tcp, spec.EtcdClientPort, spec.EtcdClientPort, "etcd for API servers")
	between(etcd, etcd, tcp, spec.EtcdClientPort, spec.EtcdPeerPort, "etcd between members")
	between(nodes, nodes, tcp, spec.KubeletPort, spec.KubeletPort, "logs, exec and metrics")
	from(network, machines, firewall.TooBig, 0, 0, "path MTU discovery")
	between(machines, machines, firewall.Ping, 0, 0, "ping")
	for _, protocol := range []firewall.Protocol{tcp, udp} {
		between(nodes, nodes, protocol, 30000, 32767, "NodePorts")
		from(s.Network.NodePortsFrom, nodes, protocol, 30000, 32767, "NodePorts")
	}

	switch s.Network.FlannelBackend {
	case "vxlan":
		between(nodes, nodes, udp, 8472, 8472, "pod traffic")
	case "wireguard":
		between(nodes, nodes, udp, 51820, 51820, "pod traffic")
	case "host-gw":
		between(nodes, firewall.Pods, firewall.Any, 0, 0, "pod traffic")
		between(firewall.Pods, firewall.Pods, firewall.Any, 0, 0, "pod traffic")
	}
	if s.CNI == "none" {
		// Whatever the user's CNI may need, short of etcd's ports on a stacked control plane.
		between(nodes, nodes, udp, 1, 65535, "your CNI")
		between(nodes, nodes, tcp, 1, spec.EtcdClientPort-1, "your CNI")
		between(nodes, nodes, tcp, spec.EtcdPeerPort+1, 65535, "your CNI")
	}
	if s.SSH != nil {
		from(s.SSH.AllowFrom, machines, tcp, 22, 22, "SSH")
	}
	for _, pool := range s.NodePools {
		if pool.Edge {
			from([]netip.Prefix{anywhere}, firewall.Edge, tcp, 80, 80, "HTTP")
			from([]netip.Prefix{anywhere}, firewall.Edge, tcp, 443, 443, "HTTPS")
			break
		}
	}
	return flows
}

// SecurityGroupsArgs are the inputs of SecurityGroups.
type SecurityGroupsArgs struct {
	Cluster *Cluster
	Vpc     *Vpc
}

// SecurityGroups is the firewall. Machines follow it, and so the network.
type SecurityGroups struct {
	pulumi.ResourceState

	Flows []Flow
}

// NewSecurityGroups has the cloud enforce the firewall table.
func NewSecurityGroups(ctx *pulumi.Context, name string, args *SecurityGroupsArgs, opts ...pulumi.ResourceOption) (*SecurityGroups, error) {
	c := args.Cluster
	g := &SecurityGroups{Flows: append(Flows(c.Settings), c.addonFlows()...)}
	if err := ctx.RegisterComponentResource("slipway:index:SecurityGroups", name, g, opts...); err != nil {
		return nil, err
	}
	groups, err := c.Cloud.Firewall(ctx, name, g.Flows, c.child(g, args.Vpc.inside...)...)
	if err != nil {
		return nil, err
	}
	// Deleted after the machines, which depend on this component, and before the network and its groups.
	_, err = c.register(ctx, resource.SweepToken, name+"-sweep", resource.Sweep{Cluster: c.Settings.Name}, nil,
		c.child(g, append(groups, args.Vpc.inside...)...)...)
	if err != nil {
		return nil, err
	}
	return g, ctx.RegisterResourceOutputs(g, pulumi.Map{})
}
