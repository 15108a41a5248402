//go:build e2e

package harness

import (
	"context"
	"crypto/ed25519"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/slipway/slipway/internal/agent/leaf"
	"github.com/slipway/slipway/internal/cloud/local/host"
	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/kit"
	"github.com/slipway/slipway/internal/release"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/test/authority"
)

// lanImage has what the agent would install, since the tests have no way out. None of that runs at first.
func lanImage(ctx context.Context, extra []string) (string, error) {
	k, err := kit.Open(os.Stderr)
	if err != nil {
		return "", err
	}
	return k.MachineImage(ctx, append([]string{"haproxy", "keepalived", "openssh-server", "sudo"}, extra...)...)
}

// PrepareLAN makes the image of NewLAN. A TestMain calls it before Main, while there is a network.
func PrepareLAN(extraPackages ...string) {
	if _, err := lanImage(context.Background(), extraPackages); err != nil {
		log.Fatal(err)
	}
}

// LAN is a bridge in the tests' network, on which plain machines boot. Host 1 is the tests' own, and serves the kit's mirror.
type LAN struct {
	Cluster
	Range netip.Prefix
	// Authority has signed the certificate in TLS, which is host 1's. The machines trust it.
	Authority spec.Authority
	TLS       *tls.Config

	base, bridge string
	machines     []string
}

// NewLAN returns a LAN that is gone, with its machines, when the test ends. name is that of the stack that will use it.
func NewLAN(t testing.TB, name, cidr string, extraPackages ...string) *LAN {
	l := &LAN{Range: netip.MustParsePrefix(cidr), Authority: authority.New(t, "LAN"), base: Must(lanImage(t.Context(), extraPackages))(t)}
	own, bridge := l.Host(1), host.Link(name)
	l.bridge = bridge
	l.Site, l.Image = host.SiteOf(Checkout, name), own+"/"+AppImage
	// By this file Main finds the site after a panic.
	Check(t, os.WriteFile(filepath.Join(Checkout, "Pulumi."+name+".yaml"), nil, 0o644))
	Check(t, l.Site.Create(1))
	t.Cleanup(func() {
		for _, m := range l.machines {
			if t.Failed() && l.Site.Process(m).Running() {
				journal, _ := l.Shell(m, "journalctl --unit='slipway-*' --lines=25 --output=short-precise --no-hostname | cut -c8-400")
				t.Logf("%s:\n%s", m, journal)
			}
		}
		Check(t, l.Site.Destroy(context.Background()))
		Must(command.Run(context.Background(), "ip", "link", "delete", bridge))(t)
	})
	// Without an address of its own, a bridge takes that of a port, and changes it when the port goes.
	l.ip(t, "", "link add %[1]s address 02:53:00:00:00:01 type bridge\naddress add %s/%d dev %[1]s\nlink set %[1]s up", bridge, own, l.Range.Bits())

	pair := Must(leaf.Request{Name: "mirror", Hosts: []string{own}, Lifetime: 24 * time.Hour}.Issue(l.Authority, time.Now()))(t)
	l.TLS = &tls.Config{Certificates: []tls.Certificate{Must(tls.X509KeyPair(pair, pair))(t)}}
	l.Serve(t, 443, kit.MirrorHandler(Must(Must(kit.Open(os.Stderr))(t).Mirror(t.Context(), release.Defaults))(t)))
	return l
}

// Serve serves HTTPS on a port of host 1 until the test ends.
func (l *LAN) Serve(t testing.TB, port int, handler http.Handler) {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	listener := Must(tls.Listen("tcp", fmt.Sprint(l.Host(1), ":", port), l.TLS))(t)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
}

// Host returns address number n.
func (l *LAN) Host(n int) string { return spec.Host(l.Range, n).String() }

// Mirror returns the value for slipway:mirror.
func (l *LAN) Mirror() string {
	return fmt.Sprintf("{files: 'https://%s', images: 'https://%[1]s'}", l.Host(1))
}

func (*LAN) ip(t testing.TB, namespace, script string, args ...any) {
	t.Helper()
	ip := []string{"ip", "-batch", "-"}
	if namespace != "" {
		ip = append([]string{"nsenter", "--net=/run/netns/" + namespace}, ip...)
	}
	Must(command.Feed(t.Context(), fmt.Sprintf(script+"\n", args...), ip...))(t)
}

// Boot starts a machine that runs only sshd, from its disk if it has one. With no address, eth0 is left to the machine.
// mac may be empty. files are put on the disk first, and options go to systemd-nspawn.
func (l *LAN) Boot(t testing.TB, name, address, mac string, files map[string]string, options ...string) {
	t.Helper()
	l.Kill(t, name)
	namespace, port := l.Site.ID()+"."+name, host.Link(l.Site.ID()+name)
	if slices.Contains(l.machines, name) {
		l.ip(t, "", "link delete %s\nnetns delete %s", port, namespace)
	} else {
		l.machines = append(l.machines, name)
	}
	if mac == "" {
		sum := spec.Digest([]byte(name))
		mac = "02:54:" + sum[0:2] + ":" + sum[2:4] + ":" + sum[4:6] + ":" + sum[6:8]
	}
	Must(command.Run(t.Context(), "ip", "netns", "add", namespace))(t)
	l.ip(t, "", "link add %[1]s type veth peer name eth0 address %s netns %s\nlink set %[1]s master %[4]s up", port, mac, namespace, l.bridge)
	if l.ip(t, namespace, "link set lo up"); address != "" {
		l.ip(t, namespace, "address add %s/%d dev eth0\nlink set eth0 up\nroute add default via %s", address, l.Range.Bits(), l.Host(1))
	}
	all := map[string]string{
		"/etc/hostname": name + "\n", "/etc/hosts": "127.0.0.1 localhost " + name + "\n", "/etc/ssl/certs/lan.pem": l.Authority.Certificate,
		"/etc/resolv.conf": "nameserver " + l.Host(1) + "\n",
		"/etc/systemd/system/haproxy.service.d/off.conf": "[Unit]\nConditionPathExists=/nonexistent\n",
	}
	maps.Copy(all, files)
	Check(t, l.Site.WriteFiles(name, all))
	for path := range files {
		if strings.HasPrefix(path, "/etc/ssh/ssh_host_") {
			Check(t, os.Chmod(filepath.Join(l.Site.MachineDir(name), "disk/upper", path), 0o600))
		}
	}
	m := host.Machine{Base: l.base, Machine: spec.Machine{Name: name}}
	m.CPUs, m.MemoryGiB = 4, 8
	Check(t, l.Site.Boot(t.Context(), m, "/run/netns/"+namespace, options...))
}

// Erase cuts a machine's power and deletes all its disks.
func (l *LAN) Erase(t testing.TB, name string) {
	l.Kill(t, name)
	Check(t, os.RemoveAll(l.Site.MachineDir(name)))
}

// SSHKey returns a new private key in PEM, and its public half as a line of a .pub file.
func SSHKey(t testing.TB) (private, public string) {
	_, key, err := ed25519.GenerateKey(nil)
	Check(t, err)
	return string(pem.EncodeToMemory(Must(ssh.MarshalPrivateKey(key, ""))(t))),
		strings.TrimSpace(string(ssh.MarshalAuthorizedKey(Must(ssh.NewPublicKey(key.Public()))(t))))
}
