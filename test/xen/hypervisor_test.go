//go:build e2e && slow

package xen_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/slipway/slipway/internal/kit"
	"github.com/slipway/slipway/internal/standin/xen"
	h "github.com/slipway/slipway/test/harness"
)

var templatePackages = []string{"cloud-init"}

// template makes a local machine what a VM's template is. netplan will not do: it matches a permanent MAC address, and a veth has none.
var template = map[string]string{
	"/etc/hostname":                      "template\n",
	"/etc/cloud/cloud.cfg.d/99-test.cfg": "datasource_list: [NoCloud, None]\nlocale: false\nsystem_info: {network: {renderers: [networkd]}}\n",
	// cloud-init looks for the MAC address in /sys, where systemd-nspawn shows the links of the network that it was started from.
	"/etc/systemd/system/own-links.service": `[Unit]
DefaultDependencies=no
Before=cloud-init-local.service
Wants=systemd-networkd.service
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=sh -ec 'mkdir /run/sys; mount -t sysfs -o ro sysfs /run/sys; for d in class/net devices/virtual/net; do mount --bind /run/sys/$$d /sys/$$d; done'
`,
}

// hypervisor runs a local machine for each VM of a stack's pool. A machine gets a MAC address and the two configs,
// where cloud-init looks for a config drive's, and nothing else of the stack.
type hypervisor struct {
	*h.LAN
	*stack
	// disks holds the id of the VM that each machine's disk is of.
	disks map[string]string
	// stopping is called before a machine stops, if it is set.
	stopping func(name string)
}

// during runs a Pulumi command, and meanwhile starts and stops machines in the test's goroutine. It returns the events.
func (v *hypervisor) during(t *testing.T, changes string, args ...string) string {
	t.Helper()
	work, ended := make(chan func()), make(chan error, 1)
	v.pool.Power = func(vm xen.VM, on bool) error {
		done := make(chan bool)
		select {
		case work <- func() { defer close(done); v.power(t, vm, on) }:
			<-done
		case <-t.Context().Done():
		}
		return t.Context().Err()
	}
	var events string
	go func() {
		printed, happened, err := v.try(t, changes, args...)
		if events = happened; err != nil || strings.Contains(printed, "this is a rehearsal") {
			err = fmt.Errorf("pulumi %s: %w\n%s", args, err, printed)
		}
		ended <- err
	}()
	for {
		select {
		case f := <-work:
			f()
		case err := <-ended:
			h.Check(t, err)
			return events
		}
	}
}

func (v *hypervisor) power(t *testing.T, vm xen.VM, on bool) {
	name := strings.TrimPrefix(vm.NameLabel, v.Stack+"-")
	if !on {
		if v.stopping != nil {
			v.stopping(name)
		}
		v.Kill(t, name)
		return
	}
	var files map[string]string
	if v.disks[name] != vm.ID {
		v.Erase(t, name)
		v.disks[name] = vm.ID
		const drive = "/var/lib/cloud/seed/nocloud/"
		files = map[string]string{drive + "user-data": vm.CloudConfig, drive + "network-config": vm.CloudNetworkConfig, drive + "meta-data": "instance-id: " + vm.ID}
		maps.Copy(files, template)
		if vm.Lease.IsValid() {
			v.serveLease(t, vm)
		}
	}
	v.Boot(t, name, "", vm.Networks[0].MAC, files)
}

// serveLease answers DHCP for one VM.
func (v *hypervisor) serveLease(t *testing.T, vm xen.VM) {
	root := h.Must(h.Must(kit.Open(os.Stderr))(t).MachineImage(t.Context(), serverPackages...))(t)
	dnsmasq := exec.Command("chroot", root, "/usr/sbin/dnsmasq", "--no-daemon", "--conf-file=/dev/null", "--port=0", "--leasefile-ro",
		"--dhcp-range="+v.Host(0)+",static", fmt.Sprint("--dhcp-host=", vm.Networks[0].MAC, ",", vm.Lease))
	dnsmasq.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	h.Check(t, dnsmasq.Start())
	t.Cleanup(func() { _, _ = dnsmasq.Process.Kill(), dnsmasq.Wait() })
}
