//go:build e2e

// Package ssh tests cloud ssh on plain local machines that run only sshd.
package ssh

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/release"
	h "github.com/slipway/slipway/test/harness"
)

func TestMain(m *testing.M) {
	older := release.Defaults
	older.Kubernetes = "1.33.4"
	h.PrepareLAN()
	h.Main(m, older)
}

// site is a LAN whose machines let the user "operator" in, and sudo.
type site struct {
	*h.LAN
	privateKey, publicKey string
	// addresses and hostKeys hold those of the machines, by name.
	addresses, hostKeys map[string]string
}

func newSite(t *testing.T, name, cidr string) *site {
	s := &site{LAN: h.NewLAN(t, name, cidr), addresses: map[string]string{}, hostKeys: map[string]string{}}
	s.privateKey, s.publicKey = h.SSHKey(t)
	return s
}

// install boots a blank machine with a new host key.
func (s *site) install(t *testing.T, name string, host int) {
	s.Erase(t, name)
	var private string
	private, s.hostKeys[name] = h.SSHKey(t)
	s.addresses[name] = s.Host(host)
	s.Boot(t, name, s.addresses[name], "", map[string]string{
		"/etc/ssh/ssh_host_ed25519_key":    private,
		"/etc/ssh/sshd_config.d/keys.conf": "AuthorizedKeysFile /etc/ssh/keys/%u\n",
		"/etc/ssh/keys/operator":           s.publicKey + "\n",
		"/etc/sysusers.d/operator.conf":    "u operator - - / /bin/sh\n",
		"/etc/sudoers.d/operator":          "operator ALL=(ALL) NOPASSWD: ALL\n",
	})
}

func (s *site) restart(t *testing.T, name string) { s.Boot(t, name, s.addresses[name], "", nil) }

// access returns the value of slipway:ssh. Each machine is a name, with "=" and a host key if that is given.
// One whose name is not that of its machine is <name>@<machine>.
func (s *site) access(more string, machines ...string) string {
	listed := map[string]string{}
	for _, m := range machines {
		m, key, given := strings.Cut(m, "=")
		name, on, renamed := strings.Cut(m, "@")
		if !renamed {
			on = name
		}
		if listed[name] = name + ": {address: " + s.addresses[on]; given {
			listed[name] += ", hostKey: " + key
		}
	}
	return fmt.Sprintf("{%s user: operator, privateKey: %q, machines: {%s}}}", more, s.privateKey, strings.Join(slices.Sorted(maps.Values(listed)), "}, "))
}

// stack returns one whose API is at a host of the LAN.
func (s *site) stack(t *testing.T, name string, api int, settings ...string) *h.LANStack {
	stack := h.NewLANStack(t, s.LAN, name, "ssh")
	t.Cleanup(func() {
		if t.Failed() {
			status, _ := stack.Make("status")
			t.Log(status)
		}
	})
	return stack.Set(t, append([]string{
		"protect", "false", "kubernetes", fmt.Sprintf("{version: %s}", release.Defaults.Kubernetes),
		"network", fmt.Sprintf("{cidr: %s}", s.Range), "api", fmt.Sprintf("{address: %s}", s.Host(api)),
	}, settings...)...)
}

// leftovers lists what a machine has of Slipway and Kubernetes.
func (s *site) leftovers(t *testing.T, name string) string {
	return h.Must(s.Shell(name, `
		ls -d /etc/slipway /var/lib/slipway /opt/slipway /usr/local/bin/* /var/lib/etcd/* /var/lib/kubelet/* /var/lib/containerd/* 2>/dev/null || true
		ls /etc/systemd/system /etc/systemd/system/*.wants | grep -E 'slipway|kube|etcd|containerd' | grep -v slipway-container || true
		ps -eo comm= | grep -E 'slipway|kube|etcd|containerd|flannel|pause|app|coredns|haproxy|keepalived' || true
		grep -rl 'PRIVATE KEY' /etc /var/lib /run 2>/dev/null | grep -v ^/etc/ssh/ || true
		nft list tables; ip -o -4 address | grep -v -e ' lo ' -e ' '`+s.addresses[name]+`/ || true`))(t)
}
