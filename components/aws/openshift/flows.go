package openshift

import (
	"net/netip"
	"slices"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/aws"
	"github.com/slipway/slipway/internal/firewall"
)

// configPort serves machines their configs, with keys in them, and asks for no login.
const apiPort, configPort = 6443, 22623

// The security groups of machines. The bootstrap machine has the masters'.
var (
	workerGroups = []components.FirewallGroup{firewall.Machines, firewall.Nodes}
	masterGroups = []components.FirewallGroup{firewall.Machines, firewall.Nodes, firewall.ControlPlane}
)

// Flows returns the firewall table. The cluster adds the rules of its routers' balancer itself.
func (plan *Plan) Flows() []components.Flow {
	var flows firewall.Flows
	const tcp, udp, esp = firewall.TCP, firewall.UDP, firewall.Protocol("50")
	const nodes, masters, inner = firewall.Nodes, firewall.ControlPlane, aws.InternalBalancer
	s, network := plan.Settings, []netip.Prefix{plan.Settings.Network.CIDR}
	between, from := flows.Between, flows.From
	if plan.public() {
		from(s.API.AllowFrom, firewall.Balancer, tcp, apiPort, apiPort, "API for people")
		between(firewall.Balancer, masters, tcp, apiPort, apiPort, "API through the public balancer")
		from(network, inner, tcp, apiPort, apiPort, "API inside the network")
	} else {
		from(slices.Concat(network, s.API.AllowFrom), inner, tcp, apiPort, apiPort, "API inside the network")
	}
	between(inner, masters, tcp, apiPort, apiPort, "API through the internal balancer")
	between(nodes, masters, tcp, apiPort, apiPort, "API for pods")
	between(nodes, inner, tcp, configPort, configPort, "machine configs for new nodes")
	between(inner, masters, tcp, configPort, configPort, "machine configs through the internal balancer")
	between(masters, masters, tcp, 2379, 2380, "etcd")
	between(nodes, masters, tcp, 10250, 10259, "metrics of the control plane")
	between(nodes, nodes, tcp, 10250, 10250, "logs, exec and metrics")
	for _, port := range []int{4789, 6081} {
		between(nodes, nodes, udp, port, port, "pod traffic")
	}
	for _, port := range []int{500, 4500} {
		between(nodes, nodes, udp, port, port, "IPsec")
	}
	between(nodes, nodes, esp, 0, 0, "IPsec")
	for _, protocol := range []firewall.Protocol{tcp, udp} {
		between(nodes, nodes, protocol, 9000, 9999, "services on the host network")
		between(nodes, nodes, protocol, 30000, 32767, "NodePorts")
		from(s.Network.NodePortsFrom, nodes, protocol, 30000, 32767, "NodePorts")
	}
	from(network, firewall.Machines, firewall.TooBig, 0, 0, "path MTU discovery")
	from(network, firewall.Machines, firewall.Ping, 0, 0, "ping")
	if s.SSH != nil {
		from(s.SSH.AllowFrom, firewall.Machines, tcp, 22, 22, "SSH")
	}
	return flows
}

func distinct(ranges []netip.Prefix) []netip.Prefix {
	return slices.Compact(slices.SortedFunc(slices.Values(ranges), netip.Prefix.Compare))
}

// ingressFrom returns the ranges that may reach the routers. The cluster checks public ones from its NAT addresses.
func (plan *Plan) ingressFrom(natAddresses []string) (texts []string) {
	ranges := slices.Clone(plan.own.IngressFrom)
	if len(ranges) == 0 {
		ranges = slices.Clone(plan.Settings.API.AllowFrom)
	}
	if !plan.public() {
		ranges, natAddresses = append(ranges, plan.Settings.Network.CIDR), nil
	}
	for _, r := range distinct(ranges) {
		texts = append(texts, r.String())
	}
	for _, address := range natAddresses {
		if !slices.Contains(texts, address+"/32") {
			texts = append(texts, address+"/32")
		}
	}
	return texts
}
