package render

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/slipway/slipway/internal/agent/service"
	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/spec"
)

// The services of a machine on a LAN. They run the system's own packages, under names that those do not use.
const (
	FirewallService   = "slipway-firewall"
	HAProxyService    = "slipway-haproxy"
	KeepalivedService = "slipway-keepalived"
)

// system describes a service that is healthy while systemd keeps its directory in /run, and this file in it.
func system(name, marker string, command ...string) *builder {
	s := &builder{service.Service{Name: name, Command: command, Health: "file:///run/" + name + marker, Files: map[string]string{}}}
	s.option("Service", "RuntimeDirectory", name)
	return s
}

// Firewall describes the firewall table, loaded before the network is up at a boot.
// link is the interface on the LAN, and existing holds the machines that the spec may no longer list.
func (m Machine) Firewall(link string, existing map[firewall.Group][]netip.Prefix) service.Service {
	members := map[firewall.Group][]netip.Prefix{firewall.Balancer: {netip.PrefixFrom(m.LAN.API, 32)}, firewall.Pods: {m.Network.Pods}}
	for _, group := range firewall.Groups {
		members[group] = slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(members[group], m.LAN.Members[group], existing[group])), netip.Prefix.Compare))
	}
	ssh := fmt.Sprintf("tcp dport %d accept\n", m.LAN.SSHPort)
	ssh4, ssh6 := ssh, ssh
	if len(m.LAN.SSHFrom) > 0 {
		ssh4, ssh6 = "", ""
		for _, from := range m.LAN.SSHFrom {
			ssh4 += fmt.Sprintf("ip saddr %s %s", from, ssh)
		}
	}
	// Before any address is translated, packets look as they do to a cloud's firewall: those for the machine,
	// for its NodePorts and for its pods alike. What its own pods send, or a tunnel brings, a cloud would not see.
	rules := firewall.Nftables(m.LAN.Flows, members) + fmt.Sprintf(`chain incoming { type filter hook prerouting priority -150;
iifname "lo" accept
iifname != %q ip saddr @pods accept
udp sport 67 udp dport 68 accept
ip protocol 112 ip saddr @control-plane accept
%sgoto flows
}
`, link, ssh4)
	if m.ControlPlane != nil {
		// The API server has the port itself, on every address.
		rules += fmt.Sprintf("chain balancer { type nat hook prerouting priority -110; ip daddr %[1]s tcp dport %d dnat to %[1]s:%[3]d; }\n",
			m.LAN.API, m.APIPort, spec.BalancerPort)
	}
	s := system(FirewallService, "", "/usr/sbin/nft", "-f")
	s.Command = append(s.Command, s.file("rules.nft", firewall.Table("slipway-firewall", rules)+fmt.Sprintf(`table ip6 slipway-firewall
delete table ip6 slipway-firewall
table ip6 slipway-firewall { chain incoming { type filter hook input priority 0; policy drop;
iifname "lo" accept
ct state established,related accept
meta l4proto ipv6-icmp accept
udp sport 547 udp dport 546 accept
%s}
}
`, ssh6)))
	for _, o := range [][3]string{
		{"Service", "Type", "oneshot"}, {"Service", "RemainAfterExit", "yes"}, {"Service", "Restart", "on-failure"},
		{"Unit", "Wants", "network-pre.target"}, {"Unit", "Before", "network-pre.target"}, {"Unit", "DefaultDependencies", "no"},
		// That service flushes every table.
		{"Unit", "After", "nftables.service local-fs.target"}, {"Unit", "PartOf", "nftables.service"},
	} {
		s.option(o[0], o[1], o[2])
	}
	return s.Service
}

// epoch is that of the services which name the machine's address. When DHCP has given it another, they are of no use.
func (m Machine) epoch() string {
	if m.LAN == nil {
		return ""
	}
	return m.Self.Address.String()
}
