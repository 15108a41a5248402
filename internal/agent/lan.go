package agent

import (
	"context"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/agent/proxy"
	"github.com/slipway/slipway/internal/agent/render"
	"github.com/slipway/slipway/internal/agent/service"
	"github.com/slipway/slipway/internal/agent/step"
	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/platform"
	"github.com/slipway/slipway/internal/spec"
)

// lanPart does what a cloud would: the firewall, the API's address and the upkeep of the store.
// None of it stops a pod or a member, so it asks nobody's leave.
type lanPart struct {
	*Agent
	keeper platform.Keeper
	// existing was read for the revision readFor.
	existing map[firewall.Group][]netip.Prefix
	readFor  string
	readAt   time.Time
}

func freely() error { return nil }

func (l *lanPart) pass(ctx context.Context, m render.Machine) error {
	_, link, err := platform.FindAddress(netip.PrefixFrom(m.Self.Address, 32))
	if err != nil {
		return step.At(err, "finding its network")
	}
	// The spec names the machines that come, so the records matter only for those that go.
	var readErr error
	if l.readFor != m.Revision || time.Since(l.readAt) > spec.WorkerHeartbeat || m.Group.Core() {
		var existing map[firewall.Group][]netip.Prefix
		if existing, readErr = l.keeper.Members(ctx); readErr == nil {
			l.existing, l.readFor, l.readAt = existing, m.Revision, time.Now()
		} else if l.readFor == "" {
			return step.At(readErr, "reading the list of machines") // the last rules hold meanwhile
		}
	}
	if err := needNftables(ctx); err != nil {
		return step.At(err, "installing nftables")
	}
	if err := l.services.Converge(ctx, freely, m.Firewall(link, l.existing)); err != nil {
		return err
	}
	if err := l.balance(ctx, m, link); err != nil {
		return step.At(err, "serving the API's address")
	}
	if m.Group.Core() {
		if err := l.keeper.Mend(ctx, time.Duration(m.LAN.KeepDays)*24*time.Hour); err != nil {
			return step.At(err, "bringing its copy of the store up to date")
		}
	}
	if m.LAN.Storage && !m.Host.Container { // a container's kernel is not its own to build for
		return step.At(needStorage(ctx), "installing what replicated storage needs")
	}
	if api := netip.AddrPortFrom(m.LAN.API, uint16(m.APIPort)).String(); spec.Listed(m.APIServers, m.Self.Name) && proxy.Ready(ctx, api) != nil {
		return step.Wait("waiting for the API to answer at %s", api)
	}
	return nil
}

func (l *lanPart) balance(ctx context.Context, m render.Machine, link string) error {
	if m.ControlPlane == nil || !spec.Listed(m.APIServers, m.Self.Name) {
		return service.Stop(ctx, render.KeepalivedService, render.HAProxyService)
	}
	for _, name := range []string{"haproxy", "keepalived"} {
		if program := "/usr/sbin/" + name; !exists(program) {
			if err := needPackages(ctx, []string{program}, name); err != nil {
				return err
			}
			// Debian starts a service of its own on installing it.
			if _, err := command.Run(ctx, "systemctl", "disable", "--now", name+".service"); err != nil {
				return err
			}
		}
	}
	return l.services.Converge(ctx, freely, m.Balancer(link)...)
}

func needStorage(ctx context.Context) error {
	release, err := os.ReadFile("/proc/sys/kernel/osrelease")
	if err != nil {
		return err
	}
	kernel := strings.TrimSpace(string(release))
	return needPackages(ctx, []string{"/sbin/lvm", "/usr/sbin/thin_check", "/lib/modules/" + kernel + "/build"},
		"lvm2", "thin-provisioning-tools", "linux-headers-"+kernel)
}
