package platform

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/slipway/slipway/internal/firewall"
)

// Keeper is a Machine with no cloud around it. The core machines hold the store, and each machine enforces the firewall.
type Keeper interface {
	// Serve serves this machine's copy of the store, and returns only on failure.
	Serve(listener net.Listener) error
	// Mend brings that copy up to date, and drops its snapshots that are older than keep.
	Mend(ctx context.Context, keep time.Duration) error
	// Members returns where the machines that exist may be, by firewall group.
	Members(ctx context.Context) (map[firewall.Group][]netip.Prefix, error)
}

// FindAddress returns this machine's first address in a range, and the interface that has it.
func FindAddress(within netip.Prefix) (netip.Addr, string, error) {
	links, err := net.Interfaces()
	if err != nil {
		return netip.Addr{}, "", err
	}
	for _, link := range links {
		addresses, _ := link.Addrs() // those of pods come and go
		for _, address := range addresses {
			if own, err := netip.ParsePrefix(address.String()); err == nil && within.Contains(own.Addr()) {
				return own.Addr(), link.Name, nil
			}
		}
	}
	return netip.Addr{}, "", fmt.Errorf("it has no address in %s", within)
}
