package agent

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/slipway/slipway/internal/agent/step"
	"github.com/slipway/slipway/internal/command"
)

// installing makes the parts take turns at apt.
var installing sync.Mutex

// needPackages installs packages of the system, unless all the files that show them are there.
func needPackages(ctx context.Context, files []string, packages ...string) error {
	lacking := func() bool { return slices.ContainsFunc(files, func(file string) bool { return !exists(file) }) }
	if !lacking() {
		return nil
	}
	step.Announce(ctx, "installing %s", strings.Join(packages, ", "))
	installing.Lock()
	defer installing.Unlock()
	if !lacking() {
		return nil
	}
	if _, err := command.Run(ctx, "apt-get", "-qq", "update"); err != nil {
		return err
	}
	// In a scope of its own, so that a restart of the agent does not leave dpkg half-way.
	_, err := command.Run(ctx, append([]string{
		"systemd-run", "--quiet", "--scope", "--setenv=DEBIAN_FRONTEND=noninteractive", "--setenv=NEEDRESTART_SUSPEND=1",
		"apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300", "install", "--no-install-recommends",
	}, packages...)...)
	return err
}

// needNftables wants /etc/protocols too. Without it nft lists "tcp" as 6, and kube-proxy deletes
// its own rules as leftovers on its second full sync.
func needNftables(ctx context.Context) error {
	return needPackages(ctx, []string{"/usr/sbin/nft", "/etc/protocols"}, "nftables", "netbase")
}
