//go:build e2e && slow

package xen_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/slipway/slipway/internal/release"
	"github.com/slipway/slipway/internal/workspace"
	h "github.com/slipway/slipway/test/harness"
)

func init() {
	h.Checkout = filepath.Join(workspace.Dir, ".booted")
	prepare = func(ctx context.Context) error { return h.PrepareBoot(ctx, templatePackages...) }
}

func records(secret string) string {
	return "dns: {name: k8s.example.test, server: '" + bindAddress + "', keyName: slipway, keySecret: '" + secret + "'}"
}

// TestBooted forms a cluster from the configs that the plugin was given, and changes it with the gates really waiting.
func TestBooted(t *testing.T) {
	startBIND(t, "")
	lan := h.NewLAN(t, "booted", "10.200.0.0/24", templatePackages...)
	v := &hypervisor{LAN: lan, disks: map[string]string{}, stack: start(t, "booted", fmt.Sprintf(
		"protect: false, addons: {}, kubernetes: {version: %s}, mirror: %s, %s, %s",
		release.Defaults.Kubernetes, lan.Mirror(), pools("cpus: 4"), records(keySecret)))}
	v.Env = append(v.Env, "SLIPWAY_REHEARSAL=0", "SSH_AUTH_SOCK=")
	core := h.Names("control-plane", 3)
	all := append(slices.Clone(core), "general-0", "general-1", "leased-0")
	timed := func(what, changes string, args ...string) string {
		began := time.Now()
		events := v.during(t, changes, args...)
		t.Logf("%s took %s: %s", what, time.Since(began).Round(time.Second), events)
		return events
	}

	timed("the first update", "", up...)
	addresses := slices.DeleteFunc(zone(t), func(record string) bool { return !strings.Contains(record, " A ") })
	if want := []string{"api A 10.200.0.10", "control-plane-0 A 10.200.0.11", "control-plane-1 A 10.200.0.12", "control-plane-2 A 10.200.0.13",
		"general-0 A 10.200.0.30", "general-1 A 10.200.0.31", "leased-0 A " + v.pool.VMs()[5].Lease.String()}; !slices.Equal(addresses, want) {
		t.Fatalf("BIND has %q, want %q", addresses, want)
	}
	c := v.cluster(t)
	for i, node := range c.Nodes(t, all...) {
		if got := node.Name + " A " + node.Status.Addresses[0].Address; got != addresses[i+1] {
			t.Errorf("the node is %s, and its record %s", got, addresses[i+1])
		}
	}
	t.Run("it works", func(t *testing.T) { c.Works(t) })
	c.Safe(t, "leased-0", core[0], core[1])
	t.Run("cloud-init did what it was told", func(t *testing.T) {
		h.Contains(t, h.Must(c.Shell("general-0", "cloud-init status; hostname; ip route; networkctl status eth0; sshd -T | grep password; sysctl net.ipv6.conf.eth0.disable_ipv6"))(t),
			"status: done\ngeneral-0\n", "default via 10.200.0.1", "DNS: 10.200.0.1", "passwordauthentication no", "disable_ipv6 = 1")
	})
	v.during(t, "", "preview", "--refresh", "--expect-no-changes")
	printed, _, _ := v.try(t, records("d3Jvbmc="), "preview")
	h.Contains(t, printed, "slipway:dns.keySecret is wrong")

	v.stopping = func(name string) {
		for i, other := range core {
			if other == name {
				continue
			}
			if _, err := c.Shell(other, "curl -fsk -m 20 https://"+lan.Host(11+i)+":6443/readyz"); err != nil {
				t.Errorf("%s is stopped while %s is not ready: %v", name, other, err)
			}
		}
	}
	writer := c.Write(t)
	const resized = "controlPlane: {count: 3, cpus: 2, memoryGiB: 6, diskGiB: 20"
	if got, want := timed("a memory change", resized+"}", up...), each("halt", "start", core...); got != want {
		t.Fatalf("want %s", want)
	}
	if got, want := timed("a new template", resized+", image: debian-13-cloud}", up...), each("delete", "create", core...); got != want {
		t.Fatalf("want %s", want)
	}
	if got, want := timed("fewer CPUs", pools("cpus: 2"), up...), each("halt", "start", all[3:5]...); got != want {
		t.Fatalf("want %s", want)
	}
	// It fails if any write that was acknowledged is gone.
	writer.Stop(t, 30*time.Second)
	c.Nodes(t, all...)
	reachPods(t, c, all[3:])
	c.Answers(t)

	t.Run("a worker follows its lease to another address", func(t *testing.T) {
		moved := lan.Host(200)
		h.Must(c.Shell("leased-0", "systemctl mask --now systemd-networkd.socket systemd-networkd; ip address flush dev eth0; "+
			"ip address add "+moved+"/24 dev eth0; ip route replace default via "+lan.Host(1)))(t)
		began := time.Now()
		h.Must(c.Kubectl("", "wait", "node/leased-0", "--for=jsonpath={.status.addresses[0].address}="+moved, "--timeout=170s"))(t)
		t.Logf("its Node had the address after %s", time.Since(began).Round(time.Second))
		v.during(t, "", up...)
		reachPods(t, c, all[3:])
	})

	v.stopping = nil
	if timed("the destroy", "", destroy...); len(zone(t)) > 0 || len(v.pool.VMs()) > 0 {
		t.Errorf("left by the destroy: %q and %d VMs", zone(t), len(v.pool.VMs()))
	}
}

// reachPods waits until each of the machines reaches every pod of the app.
func reachPods(t *testing.T, c h.Cluster, machines []string) {
	t.Helper()
	began := time.Now()
	h.Eventually(t, time.Minute, func() error {
		for _, pod := range c.Pods(t) {
			for _, name := range machines {
				if err := c.Dial(t, name, pod.Status.PodIP+":8080"); err != nil {
					links, _ := c.Shell(name, "ip -d address show flannel.1; ip route; tail -n 15 /var/log/pods/*flannel*/*/*.log")
					return fmt.Errorf("%s: %w\n%s\n%s", name, err, links, c.Run(t, "get pods -A -o wide"))
				}
			}
		}
		return nil
	})
	t.Logf("the pods were reached after %s", time.Since(began).Round(time.Second))
}

// cluster returns the cluster by its kubeconfig. This host does not ask BIND, so it dials the address and verifies the name.
func (v *hypervisor) cluster(t *testing.T) h.Cluster {
	c := v.Cluster
	c.Kubeconfig = h.Must(v.WriteKubeconfig(t.Context()))(t)
	t.Cleanup(func() { _ = os.RemoveAll(filepath.Dir(c.Kubeconfig)) })
	config := h.Must(clientcmd.LoadFromFile(c.Kubeconfig))(t)
	for _, cluster := range config.Clusters {
		h.Contains(t, cluster.Server, "https://api.k8s.example.test:6443")
		cluster.Server, cluster.TLSServerName = "https://"+v.Host(10)+":6443", "api.k8s.example.test"
	}
	h.Check(t, clientcmd.WriteToFile(*config, c.Kubeconfig))
	return c
}
