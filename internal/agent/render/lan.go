package render

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/agent/service"
	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/haproxy"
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

// VRRP's own group is left to the LAN's routers. Another cluster's adverts, which may have the same router id,
// do not pass the firewall. Multicast needs no list of peers, so no change of the control plane restarts keepalived.
const keepalivedConfig = `global_defs {
  vrrp_version 3
  vrrp_mcast_group4 224.0.0.254
}
vrrp_instance api {
  state BACKUP
  nopreempt
  interface %s
  mcast_src_ip %s
  virtual_router_id %d
  advert_int 0.4
  garp_master_delay 1
  garp_master_refresh 30
  virtual_ipaddress {
    %s/32
  }
}
`

// Balancer describes haproxy, and keepalived, which holds the API's address only while that runs.
func (m Machine) Balancer(link string) []service.Service {
	proxy := system(HAProxyService, "/pid", "/usr/sbin/haproxy", "-W", "-db", "-p", "/run/"+HAProxyService+"/pid", "-f")
	proxy.Command = append(proxy.Command, proxy.file("haproxy.cfg", strings.Replace(
		haproxy.Config(fmt.Sprint(":", spec.BalancerPort), m.APIServers, m.APIPort, ""), "global\n", "global\n  user haproxy\n", 1)))
	proxy.option("Unit", "Wants", KeepalivedService+".service")

	run := "/run/" + KeepalivedService
	holder := system(KeepalivedService, "/vrrp", "/usr/sbin/keepalived", "--dont-fork", "--vrrp", "--pid", run+"/pid", "--vrrp_pid", run+"/vrrp", "--use-file")
	holder.Command = append(holder.Command, holder.file("keepalived.conf",
		fmt.Sprintf(keepalivedConfig, link, m.Self.Address, max(m.LAN.API.As4()[3], 1), m.LAN.API)))
	holder.option("Unit", "BindsTo", HAProxyService+".service")
	holder.option("Unit", "Wants", "network-online.target")
	holder.option("Unit", "After", HAProxyService+".service "+FirewallService+".service network-online.target")
	holder.option("Service", "Nice", "-10") // a late advert moves the address
	// One that is killed cannot give the address up itself.
	holder.option("Service", "ExecStopPost", fmt.Sprintf("-/bin/ip address flush to %s/32", m.LAN.API))
	return []service.Service{proxy.Service, holder.Service}
}

// epoch is that of the services which name the machine's address. When DHCP has given it another, they are of no use.
func (m Machine) epoch() string {
	if m.LAN == nil {
		return ""
	}
	return m.Self.Address.String()
}
