//go:build e2e

package harness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/slipway/slipway/internal/cloud/local/host"
	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/kit"
	"github.com/slipway/slipway/internal/release"
)

// PrepareBoot installs what a rehearsal needs to boot machines on a LAN, while there is a network.
func PrepareBoot(ctx context.Context, extraPackages ...string) error {
	k, err := kit.Open(os.Stderr)
	if err := errors.Join(err, host.Check()); err != nil {
		return err
	}
	PrepareLAN(extraPackages...)
	_, err = command.Run(ctx, "env", "CGO_ENABLED=0", "go", "build", "-trimpath", "-o", AppPath(), "./test/app")
	if err := errors.Join(err, k.Prepare(ctx, release.Defaults)); err != nil {
		return err
	}
	return k.AddImage(ctx, AppImage, map[string]string{"/app": AppPath()}, "/app")
}

// SmallAgent fails the test unless a machine's agent holds less than 40 MiB.
func (c Cluster) SmallAgent(t *testing.T, machine string) {
	var kib int
	Must(fmt.Sscan(Must(c.Shell(machine, "ps -o rss= $(systemctl show --value -p MainPID slipway-node)"))(t), &kib))(t)
	if t.Logf("%d MiB", kib>>10); kib>>10 >= 40 {
		t.Fail()
	}
}

// Filter has a bridge pass to its machines only what lines of nftables rules accept, as a cloud's security groups do.
func Filter(ctx context.Context, bridge, rules string) error {
	_, err := command.Feed(ctx, firewall.Table(bridge, "chain groups {\n"+rules+"drop\n}\n"+`
		chain forward { type filter hook forward priority 0; goto groups; }
		chain output { type filter hook output priority 0; oifname "`+bridge+`" goto groups; }
	`), "sh", "-ec", "sysctl -qw net.bridge.bridge-nf-call-iptables=1; nft -f -")
	return err
}

// Forward is a cloud's balancer until the listener closes. It connects from its own address to the first target that answers.
func Forward(listener net.Listener, targets func() []string) {
	dialer := net.Dialer{Timeout: time.Second, LocalAddr: &net.TCPAddr{IP: listener.Addr().(*net.TCPAddr).IP}}
	for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
		go func() {
			defer func() { _ = client.Close() }()
			for _, target := range targets() {
				if server, err := dialer.Dial("tcp", target); err == nil {
					go func() { _, _ = io.Copy(server, client); _ = server.Close() }()
					_, _ = io.Copy(client, server)
					return
				}
			}
		}()
	}
}
