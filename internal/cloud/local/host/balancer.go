package host

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net"
	"net/netip"
	"os"
	"syscall"

	"github.com/slipway/slipway/internal/haproxy"
	"github.com/slipway/slipway/internal/spec"
)

// BalancerAddress is a loopback address of the site's own, so that every cluster can have the same port.
func (s Site) BalancerAddress() netip.Addr {
	sum := sha256.Sum256([]byte(s))
	return netip.AddrFrom4([4]byte{127, 1 + sum[0]%254, sum[1], 1 + sum[2]%254})
}

// StartBalancer starts haproxy, or has it take up new targets without dropping connections.
// It listens on the host's loopback and connects from the hub.
func (s Site) StartBalancer(ctx context.Context, port int, targets []spec.Member) error {
	listen := netip.AddrPortFrom(s.BalancerAddress(), uint16(port)).String()
	config, path := haproxy.Config(listen, targets, port, "namespace "+s.ID()), s.path("haproxy.cfg")
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		return err
	}
	p := s.Process("balancer")
	if p.Running() {
		return p.signal(syscall.SIGUSR2)
	}
	// Otherwise the check below could be answered by whatever has the port.
	free, err := net.Listen("tcp", listen)
	if err != nil {
		return fmt.Errorf("%w; set slipway:api.port to one that is free on this host", err)
	}
	_ = free.Close()
	return p.start(ctx, limits{}, func() bool {
		connection, err := net.Dial("tcp", listen)
		return err == nil && connection.Close() == nil
	}, "haproxy", "-W", "-db", "-f", path)
}
