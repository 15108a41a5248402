//go:build e2e

package ssh

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/slipway/slipway/internal/cloud/lan"
	"github.com/slipway/slipway/internal/spec"
	h "github.com/slipway/slipway/test/harness"
)

var (
	controlPlanes = h.Names("control-plane", 3)
	machines      = slices.Concat(controlPlanes, h.Names("general", 2))
)

func TestCluster(t *testing.T) {
	l := newSite(t, "rack", "10.50.0.0/24")
	for i, name := range machines {
		l.install(t, name, 11+i)
	}
	s := l.stack(t, "rack", 10, "ssh", l.access("", machines...), "nodePools", "{general: {}}", "kubernetes", "{version: 1.33.4}")
	s.Up(t)
	s.Nodes(t, machines...)
	t.Run("a second update changes nothing", func(t *testing.T) { s.Unchanged(t) })
	t.Run("it works", func(t *testing.T) { s.Works(t) })
	t.Run("it is safe", func(t *testing.T) { s.Safe(t, "general-0", "control-plane-0", "control-plane-1") })
	t.Run("the rest of the LAN reaches only SSH and the API", func(t *testing.T) {
		for address, open := range map[string]bool{
			l.Host(10) + ":6443": true, l.Host(11) + ":22": true, l.Host(11) + ":6443": false, l.Host(11) + ":2379": false, l.Host(14) + ":10250": false,
			fmt.Sprint(l.Host(11), ":", spec.StorePort): false, fmt.Sprint(l.Host(11), ":", spec.BalancerPort): false,
		} {
			connection, err := net.DialTimeout("tcp", address, 2*time.Second)
			if err == nil {
				_ = connection.Close()
			}
			if open != (err == nil) || !open && !strings.Contains(err.Error(), "timeout") {
				t.Errorf("%s: %v, want open: %t", address, err, open)
			}
		}
	})
	t.Run("a worker's agent is small", func(t *testing.T) {
		var kib int
		h.Must(fmt.Sscan(h.Must(s.Shell("general-0", "ps -o rss= $(systemctl show --value -p MainPID slipway-node)"))(t), &kib))(t)
		if t.Logf("%d MiB", kib>>10); kib>>10 >= 40 {
			t.Fail()
		}
	})

	t.Run("an upgrade", func(t *testing.T) {
		s.Set(t, "kubernetes", "{version: 1.34.3}")
		writer, requests := s.Write(t), s.Request(t, "control-plane-0")
		s.Up(t)
		writer.Stop(t, 5*time.Second)
		requests()
		for _, node := range s.Nodes(t, machines...) {
			h.Contains(t, node.Status.NodeInfo.KubeletVersion, "v1.34.3")
		}
		h.Contains(t, s.Run(t, "version"), "Server Version: v1.34.3")
		for _, name := range controlPlanes {
			h.Contains(t, h.Must(s.Shell(name, "ls "+lan.StorePath+"/"+spec.SnapshotPrefix))(t), "-before-change.db")
		}
	})

	t.Run("the API's address moves when its holder is killed", func(t *testing.T) {
		holder := l.holder(t, 10, controlPlanes...)
		began := time.Now()
		s.Kill(t, holder)
		// Each try has a connection of its own, and must get a write through.
		h.Eventually(t, time.Minute, func() error {
			config := s.Config(t)
			config.Dial = (&net.Dialer{Timeout: 200 * time.Millisecond}).DialContext
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, err := h.Must(kubernetes.NewForConfig(config))(t).CoreV1().ConfigMaps("default").Create(ctx, &core.ConfigMap{ObjectMeta: meta.ObjectMeta{GenerateName: "after-"}}, meta.CreateOptions{})
			return err
		})
		if t.Logf("a write succeeded %.2fs after %s was killed", time.Since(began).Seconds(), holder); time.Since(began) > 5*time.Second {
			t.Error("want at most 5s")
		}
		h.Contains(t, h.Must(s.Make("logs", "MACHINE="+holder))(t), "slipway-node")
		l.restart(t, holder)
		s.Up(t)
		if now := l.holder(t, 10, controlPlanes...); now == holder {
			t.Errorf("%s took the address back", holder)
		}
	})

	t.Run("a changed host key is refused", func(t *testing.T) {
		pinned := l.hostKeys["control-plane-0"]
		l.install(t, "control-plane-0", 11)
		s.Refused(t, "up", "control-plane-0 (10.50.0.11) has another host key", pinned, l.hostKeys["control-plane-0"], "slipway:ssh.machines.control-plane-0.hostKey")
		if left := h.Must(s.Shell("control-plane-0", "ls /etc/slipway /var/lib"))(t); strings.Contains(left, ".json") || strings.Contains(left, "\nslipway") {
			t.Fatalf("it was sent something:\n%s", left)
		}
	})
	t.Run("with its key given, the blank machine joins, and a worker leaves wiped", func(t *testing.T) {
		if l.leftovers(t, "general-1") == "" {
			t.Fatal("the check cannot see a cluster")
		}
		s.Run(t, "delete pdb web")
		s.Set(t, "ssh", l.access("", "control-plane-0="+l.hostKeys["control-plane-0"], "control-plane-1", "control-plane-2", "general-0")).Up(t)
		s.Nodes(t, machines[:4]...)
		h.Contains(t, h.Must(s.Shell("control-plane-0", "cd "+lan.StorePath+"; ls backups/* foundings"))(t), "-before-change.db", spec.FirstEpoch)
		if left := l.leftovers(t, "general-1"); left != "" {
			t.Errorf("general-1 still has:\n%s", left)
		}
		if status := h.Must(s.Make("status"))(t); strings.Count(status, "healthy") != 4 || strings.Contains(status, "general-1") {
			t.Error(status)
		}
	})

	t.Run("destroy wipes every machine", func(t *testing.T) {
		h.Must(s.Make("destroy"))(t)
		for _, name := range machines {
			if left := l.leftovers(t, name); left != "" {
				t.Errorf("%s still has:\n%s", name, left)
			}
		}
		if strings.Contains(s.Printed, "PRIVATE KEY") {
			t.Error("make printed a key")
		}
	})
}

// holder returns the one machine that has a host's address.
func (s *site) holder(t *testing.T, host int, among ...string) string {
	t.Helper()
	holders := slices.DeleteFunc(slices.Clone(among), func(name string) bool {
		return h.Must(s.Shell(name, "ip -o address show to "+s.Host(host)))(t) == ""
	})
	if len(holders) != 1 {
		t.Fatalf("%s is held by %v", s.Host(host), holders)
	}
	return holders[0]
}
