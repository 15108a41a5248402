package host

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
)

// The way out has a network of its own, from the range that is set aside for tests.
const wayOutRange, wayOutResolver = "198.19.255.0/24", "198.19.255.3"

// Network is the site's bridge. It lies in a namespace of its own, the hub, with the gateway's address.
type Network struct {
	Range  netip.Prefix `json:"range"`
	WayOut bool         `json:"wayOut"`
	// Mirror is the directory that the gateway serves.
	Mirror string `json:"mirror"`
}

func (n Network) gateway() netip.Addr { return spec.Host(n.Range, 1) }

func (s Site) network() (Network, error) { return load[Network](s.path("network.json")) }

func namespacePath(name string) string { return "/run/netns/" + name }

// InHub returns the command that runs a program in the hub's network namespace.
func (s Site) InHub(args ...string) []string {
	return append([]string{"nsenter", "--net=" + namespacePath(s.ID())}, args...)
}

// NetworkRunning reports whether StartNetwork has nothing to start.
func (s Site) NetworkRunning() bool {
	n, err := s.network()
	return err == nil && exists(n.Mirror) && s.hubReady() && s.Process("gateway").Running() && s.Process("way-out").Running() == n.WayOut
}

// hubReady reads a marker that a restart of the host clears with the namespace.
func (s Site) hubReady() bool { return exists(s.hubMarker()) && exists(namespacePath(s.ID())) }

func (s Site) hubMarker() string { return "/run/" + s.ID() }

// StartNetwork makes or mends the network. gateway is the command that calls ServeGateway for this site.
func (s Site) StartNetwork(ctx context.Context, n Network, gateway ...string) error {
	old, _ := s.network() // none at first
	if err := save(s.path("network.json"), n); err != nil {
		return err
	}
	if !s.hubReady() || old.Range != n.Range {
		if err := s.makeHub(ctx, n); err != nil {
			return err
		}
	}
	listens := func(args ...string) func() bool {
		return func() bool {
			printed, err := command.Run(ctx, s.InHub(args...)...)
			return err == nil && printed != ""
		}
	}
	if p := s.Process("gateway"); !p.Running() || old.Mirror != n.Mirror {
		if err := p.start(ctx, limits{}, listens("ss", "-Hltn", "sport = 80"), s.InHub(gateway...)...); err != nil {
			return err
		}
	}
	p := s.Process("way-out")
	if !n.WayOut {
		return p.Kill(ctx)
	} else if p.Running() {
		return nil
	}
	return p.start(ctx, limits{}, listens("ip", "route", "show", "default"), "slirp4netns", "--configure", "--disable-host-loopback",
		"--cidr="+wayOutRange, "--netns-type=path", namespacePath(s.ID()), "out")
}

func (s Site) makeHub(ctx context.Context, n Network) error {
	if err := s.StopNetwork(ctx); err != nil {
		return err
	}
	// Machines cannot load modules. One that is built in or missing fails here, and the latter again where it is needed.
	_, _ = command.Run(ctx, "modprobe", "-qa", "overlay", "br_netfilter", "vxlan", "tun", "nf_tables")
	if _, err := command.Run(ctx, "ip", "netns", "add", s.ID()); err != nil {
		return err
	}
	script := fmt.Sprintf("link set lo up\nlink add hub type bridge\naddress add %s/%d dev hub\nlink set hub address %s up\n",
		n.gateway(), n.Range.Bits(), hardwareAddress(n.gateway()))
	if _, err := command.Feed(ctx, script, s.InHub("ip", "-batch", "-")...); err != nil {
		return err
	}
	// With the second, traffic between machines passes the firewall. The third keeps it from going round by IPv6.
	_, err := command.Run(ctx, s.InHub("sysctl", "-w", "net.ipv4.ip_forward=1", "net.bridge.bridge-nf-call-iptables=1", "net.bridge.bridge-nf-call-ip6tables=1")...)
	if err != nil {
		return err
	}
	if err := s.enforce(ctx); err != nil {
		return err
	}
	return os.WriteFile(s.hubMarker(), nil, 0o600)
}

// hardwareAddress follows from the address, so that a machine that is made again is reachable at once.
func hardwareAddress(a netip.Addr) string {
	return "02:53:" + strings.ReplaceAll(fmt.Sprintf("% x", a.AsSlice()), " ", ":")
}

// StopNetwork ends every process of the site and removes its namespaces. Disks stay.
func (s Site) StopNetwork(ctx context.Context) error {
	errs := []error{ignoreMissing(os.Remove(s.hubMarker()))}
	records, _ := filepath.Glob(s.path("processes", "*.json")) // the pattern is well formed
	for _, record := range records {
		errs = append(errs, s.Process(strings.TrimSuffix(filepath.Base(record), ".json")).Kill(ctx))
	}
	machines, _ := filepath.Glob(namespacePath(s.ID() + ".*"))
	for _, namespace := range append(machines, s.ID()) {
		errs = append(errs, deleteNamespace(ctx, filepath.Base(namespace)))
	}
	return errors.Join(errs...)
}

func deleteNamespace(ctx context.Context, name string) error {
	if !exists(namespacePath(name)) {
		return nil
	}
	_, err := command.Run(ctx, "ip", "netns", "delete", name)
	return err
}

// HasFirewall reports whether SetFirewall has been called.
func (s Site) HasFirewall() bool { return exists(s.path("firewall.json")) }

// SetFirewall has the hub enforce a firewall table, out of the machines' reach.
func (s Site) SetFirewall(ctx context.Context, table resource.LocalFirewall) error {
	if err := save(s.path("firewall.json"), table); err != nil {
		return err
	}
	return s.enforce(ctx)
}

// enforce loads the rules for the machines that exist now. Before there is a table, nothing passes.
func (s Site) enforce(ctx context.Context) error {
	return s.locked(func() error {
		n, err := s.network()
		table, tableErr := load[resource.LocalFirewall](s.path("firewall.json"))
		machines, machinesErr := s.Machines()
		if err := errors.Join(err, ignoreMissing(tableErr), machinesErr); err != nil {
			return err
		}
		members := map[firewall.Group][]netip.Prefix{firewall.Balancer: {netip.PrefixFrom(n.gateway(), 32)}}
		if table.Pods.IsValid() {
			members[firewall.Pods] = []netip.Prefix{table.Pods}
		}
		for _, m := range machines {
			for _, group := range m.Firewall {
				if own := netip.PrefixFrom(m.Address, 32); !slices.Contains(members[group], own) {
					members[group] = append(members[group], own)
				}
			}
		}
		rules := firewall.Table("slipway", firewall.Nftables(table.Flows, members)+fmt.Sprintf(hubChains, n.gateway(), wayOutResolver))
		_, err = command.Feed(ctx, rules+dropIPv6, s.InHub("nft", "-f", "-")...)
		return err
	})
}

// The host's own link-local services, such as a cloud's metadata, are not for machines.
const hubChains = `chain forward { type filter hook forward priority 0; oifname "hub" goto flows; ip daddr 169.254.0.0/16 drop; }
chain output { type filter hook output priority 0; oifname "hub" goto flows; }
chain resolver { type nat hook prerouting priority -100; ip daddr %s meta l4proto { tcp, udp } th dport 53 dnat to %s; }
chain way-out { type nat hook postrouting priority 100; oifname "out" masquerade; }
`

const dropIPv6 = "table ip6 slipway { chain forward { type filter hook forward priority 0; policy drop; }; }\n"
