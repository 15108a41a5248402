// Package agent is slipway-node: it makes one machine run what its group's spec says, and reports how that goes.
//
// The work is split into parts, each a loop of passes. A pass starts from what it finds, does the
// next thing, and says whether all is well, so the agent can be killed at any point.
package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/slipway/slipway/internal/agent/install"
	"github.com/slipway/slipway/internal/agent/member"
	"github.com/slipway/slipway/internal/agent/render"
	"github.com/slipway/slipway/internal/agent/service"
	"github.com/slipway/slipway/internal/cloud"
	"github.com/slipway/slipway/internal/platform"
	"github.com/slipway/slipway/internal/spec"
)

// Agent looks after the machine that it runs on.
type Agent struct {
	group     spec.Group
	boot      string
	host      render.Host
	cloud     platform.Machine
	installer *install.Installer
	services  *service.Manager
	core      *member.Core

	known   atomic.Pointer[known]
	summary atomic.Pointer[spec.Summary]
	// granted is the revision on this machine's Node.
	granted atomic.Pointer[string]

	mu       sync.Mutex
	progress map[spec.PartName]spec.Progress
	// endpoint is the balancer's name in the API's certificate.
	endpoint string
	// changed is closed, and replaced, whenever something happens that another part may be waiting for.
	changed chan struct{}
}

// Connect returns the cloud that this machine was booted in, and what it was told then.
func Connect(ctx context.Context) (platform.Machine, spec.Boot, error) {
	var boot spec.Boot
	data, err := os.ReadFile(spec.BootPath)
	if err == nil {
		err = json.Unmarshal(data, &boot)
	}
	if err != nil {
		return nil, boot, err
	}
	machine, err := cloud.Machine(ctx, boot)
	return machine, boot, err
}

// Run runs the agent until ctx ends.
func Run(ctx context.Context) error {
	machine, boot, err := Connect(ctx)
	if err != nil {
		return err
	}
	bootID, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return err
	}
	a := &Agent{
		group: boot.Group, boot: strings.TrimSpace(string(bootID)), host: inspectHost(), cloud: machine,
		installer: &install.Installer{Store: machine.Store()}, services: &service.Manager{},
		progress: map[spec.PartName]spec.Progress{}, changed: make(chan struct{}),
	}
	a.core = member.New(machine.Store(), a.services)
	specs, err := newSpecs(a)
	if err != nil {
		return err
	}

	const coreIdle, workerIdle = 3 * time.Second, 20 * time.Second
	if a.group.Core() {
		go a.loop(ctx, spec.AgentPart, machine.Store().Interval(), specs.pass)
		go a.loop(ctx, "", coreIdle, a.withSpec((&coreParts{Agent: a}).pass))
		go a.loop(ctx, spec.BackupPart, coreIdle, a.withSpec(a.backup))
	} else {
		go a.loop(ctx, spec.AgentPart, workerIdle, specs.pass)
	}
	if a.group == spec.ControlPlaneGroup {
		go a.loop(ctx, spec.ClusterPart, min(coreIdle, machine.Store().Interval()), a.withSpec((&clusterPart{Agent: a}).pass))
	}
	if a.group != spec.EtcdGroup {
		go a.loop(ctx, spec.NodePart, workerIdle, a.withSpec((&nodePart{Agent: a}).pass))
	}
	if keeper, ok := machine.(platform.Keeper); ok {
		idle := workerIdle
		if a.group.Core() {
			listener, err := net.Listen("tcp", fmt.Sprint(":", spec.StorePort))
			if err != nil {
				return err
			}
			go func() { log.Fatal(keeper.Serve(listener)) }()
			idle = coreIdle
		}
		go a.loop(ctx, spec.LANPart, idle, a.withSpec((&lanPart{Agent: a, keeper: keeper}).pass))
	}
	a.report(ctx)
	return nil
}

func inspectHost() render.Host {
	host := render.Host{Container: exists("/run/systemd/container"), ResolvConf: "/run/systemd/resolve/resolv.conf"}
	if !exists(host.ResolvConf) {
		host.ResolvConf = "/etc/resolv.conf"
	}
	return host
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
