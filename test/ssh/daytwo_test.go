//go:build e2e && slow

package ssh

import (
	"fmt"
	"net"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	h "github.com/slipway/slipway/test/harness"
)

// TestNeighbours has two clusters on one LAN, whose API addresses give the same VRRP router id.
func TestNeighbours(t *testing.T) {
	l := newSite(t, "west", "10.60.0.0/23")
	for name, host := range map[string]int{"gate": 2, "control-plane-0": 11, "other": 256 + 11, "used": 30} {
		l.install(t, name, host)
	}
	through := func(from, more string) string {
		return fmt.Sprintf("allowFrom: %s/32, bastion: {address: %s %s},", from, l.Host(2), more)
	}
	// The first logs in with the SSH agent.
	withAgent := func(access string) string {
		return regexp.MustCompile(`privateKey: ".*?",`).ReplaceAllString(access, "")
	}
	west := l.stack(t, "west", 10, "ssh", withAgent(l.access(through(l.Host(2), ""), "control-plane-0")))
	west.Refused(t, "up", "set slipway:ssh.privateKey, or run an SSH agent")
	west.Env = append(west.Env, "SSH_AUTH_SOCK="+serveAgent(t, l.privateKey))
	h.Must(west.Make("preview"))(t)
	west.Up(t)
	west.Nodes(t, "control-plane-0")
	if connection, err := net.DialTimeout("tcp", l.Host(11)+":22", 2*time.Second); err == nil {
		t.Error("SSH is open to more than the bastion", connection.Close())
	}

	t.Run("a firewall that would lock the operator out is refused", func(t *testing.T) {
		west.Set(t, "ssh", withAgent(l.access(through(l.Host(1), ""), "control-plane-0"))).Refused(t, "up", "from 10.60.0.2, so the firewall would lock you out")
	})
	t.Run("a bastion with another host key is refused", func(t *testing.T) {
		l.install(t, "gate", 2)
		west.Set(t, "ssh", withAgent(l.access(through(l.Host(2), ""), "control-plane-0"))).Refused(t, "up", "the bastion 10.60.0.2:22 has another host key")
		west.Set(t, "ssh", withAgent(l.access(through(l.Host(2), ", hostKey: "+l.hostKeys["gate"]), "control-plane-0"))).Up(t)
	})

	east := l.stack(t, "east", 256+10, "ssh", l.access(through(l.Host(2), ""), "control-plane-0"))
	t.Run("a machine of another cluster is refused", func(t *testing.T) {
		east.Refused(t, "up", "control-plane-0 (10.60.0.11) belongs to another cluster, west-")
		h.Must(east.Make("destroy"))(t)
	})
	t.Run("a machine that something else uses is refused", func(t *testing.T) {
		h.Must(l.Shell("used", "touch /var/lib/containerd/theirs"))(t)
		east.Set(t, "ssh", l.access("", "control-plane-0@used")).Refused(t, "up", "/var/lib/containerd is not empty")
		h.Must(east.Make("destroy"))(t)
		h.Must(l.Shell("used", "test -f /var/lib/containerd/theirs -a ! -f /etc/slipway/claim.json"))(t)
	})
	t.Run("each holds its own address", func(t *testing.T) {
		east.Set(t, "ssh", l.access("", "control-plane-0@other")).Up(t)
		time.Sleep(3 * time.Second)
		if got := l.holder(t, 10, "control-plane-0", "other") + " " + l.holder(t, 256+10, "control-plane-0", "other"); got != "control-plane-0 other" {
			t.Error(got)
		}
		east.Nodes(t, "control-plane-0")
		west.Nodes(t, "control-plane-0")
	})
	t.Run("a cluster that is down loses its protection, and is not forgotten", func(t *testing.T) {
		east.Set(t, "protect", "true").Up(t)
		l.Kill(t, "other")
		east.Set(t, "protect", "false").Up(t)
		east.Refused(t, "destroy", "Nor does any other machine")
		l.restart(t, "other")
		h.Eventually(t, 2*time.Minute, func() error { _, err := east.Kubectl("", "get", "nodes"); return err })
		h.Must(east.Make("destroy"))(t)
		if left := l.leftovers(t, "other"); left != "" {
			t.Errorf("it still has:\n%s", left)
		}
	})
}

func serveAgent(t *testing.T, key string) string {
	keys, path := agent.NewKeyring(), filepath.Join(t.TempDir(), "agent")
	h.Check(t, keys.Add(agent.AddedKey{PrivateKey: h.Must(ssh.ParseRawPrivateKey([]byte(key)))(t)}))
	listener := h.Must(net.Listen("unix", path))(t)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			go func() { _, _ = agent.ServeAgent(keys, connection), connection.Close() }()
		}
	}()
	return path
}

func TestControlPlaneChanges(t *testing.T) {
	l := newSite(t, "core", "10.80.0.0/24")
	for i, name := range h.Names("control-plane", 4) {
		l.install(t, name, 11+i)
	}
	s := l.stack(t, "core", 10, "ssh", l.access("", "control-plane-0"))
	s.Up(t)
	s.Run(t, "create configmap kept")
	s.Set(t, "ssh", l.access("", "control-plane-1")).Refused(t, "up", "keeps none of the control-plane machines")
	s.Set(t, "ssh", l.access("", controlPlanes...)).Up(t)
	s.Nodes(t, controlPlanes...)

	t.Run("the agents roll on when Pulumi is gone", func(t *testing.T) {
		has := func(name string) func() error {
			return func() error {
				_, err := l.Shell(name, "ps -C kube-apiserver -o args= | grep -q event-ttl=2h")
				return err
			}
		}
		s.Set(t, "kubernetes", "{version: 1.34.3, flags: {apiServer: {event-ttl: 2h}}}").KillUp(t, has("control-plane-0"))
		if has("control-plane-2")() == nil {
			t.Fatal("the roll was over before the update was killed")
		}
		h.Eventually(t, 4*time.Minute, has("control-plane-2"))
	})
	t.Run("a dead machine makes way for one of another name", func(t *testing.T) {
		l.Kill(t, "control-plane-0")
		printed := s.Set(t, "ssh", l.access("", "control-plane-1", "control-plane-2", "control-plane-3")).Up(t)
		h.Contains(t, printed, "control-plane-0 has not been wiped")
		h.Eventually(t, 2*time.Minute, func() error {
			if nodes := s.Run(t, "get nodes"); strings.Contains(nodes, "control-plane-0") {
				return fmt.Errorf("the nodes are:\n%s", nodes)
			}
			return nil
		})
	})
	t.Run("two leave, and the last has the data", func(t *testing.T) {
		s.Set(t, "ssh", l.access("", "control-plane-3")).Up(t)
		s.Nodes(t, "control-plane-3")
		s.Run(t, "get configmap kept")
		if left := l.leftovers(t, "control-plane-1") + l.leftovers(t, "control-plane-2"); left != "" {
			t.Errorf("they still have:\n%s", left)
		}
		s.Unchanged(t)
	})
	t.Run("the dead one comes back, takes nothing, and is wiped by hand", func(t *testing.T) {
		l.restart(t, "control-plane-0")
		h.Eventually(t, time.Minute, func() error {
			_, err := l.Shell("control-plane-0", "systemctl is-active slipway-keepalived")
			return err
		})
		time.Sleep(15 * time.Second)
		if holder := l.holder(t, 10, "control-plane-0", "control-plane-3"); holder != "control-plane-3" {
			t.Errorf("%s has the API's address", holder)
		}
		h.Must(l.Shell("control-plane-0", "PATH=/usr/sbin:/usr/bin sh /etc/slipway/leave.sh"))(t)
		if left := l.leftovers(t, "control-plane-0"); left != "" {
			t.Errorf("it still has:\n%s", left)
		}
	})
}
