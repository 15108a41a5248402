//go:build e2e

package xen_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/miekg/dns"

	"github.com/slipway/slipway/internal/kit"
	h "github.com/slipway/slipway/test/harness"
)

// serverPackages are in the root that the tests' DNS and DHCP servers run from.
var serverPackages = []string{"bind9", "dnsmasq-base"}

const (
	bindAddress = "127.0.0.1:5353"
	keySecret   = "c2xpcHdheSB0ZXN0cyBzaWduIHRoZWlyIHVwZGF0ZXM="
)

// The key reader is known, and may change nothing.
const namedConf = `
options {
	directory "/tmp"; pid-file none; session-keyfile none;
	listen-on port 5353 { 127.0.0.1; }; listen-on-v6 { none; };
	recursion no; dnssec-validation no; notify no; allow-transfer { 127.0.0.1; };
};
controls {};
key "slipway" { algorithm hmac-sha256; secret "` + keySecret + `"; };
key "reader" { algorithm hmac-sha256; secret "` + keySecret + `"; };
zone "example.test" { type primary; file "zone"; update-policy { grant slipway subdomain k8s.example.test. A TXT; }; };
`

const zoneFile = `$TTL 60
@ SOA ns admin 1 3600 600 86400 60
@ NS ns
ns A 127.0.0.1
`

// startBIND runs Debian's BIND 9 on the tests' own loopback, with further lines in its zone. It returns what stops it.
func startBIND(t *testing.T, lines string) (stop func()) {
	root, dir := h.Must(h.Must(kit.Open(os.Stderr))(t).MachineImage(t.Context(), serverPackages...))(t), t.TempDir()
	for name, text := range map[string]string{"named.conf": namedConf, "zone": zoneFile + lines} {
		h.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	var log strings.Builder
	named := exec.Command("unshare", "--mount", "sh", "-ec",
		`mount --bind "$2" "$1/tmp"; exec chroot "$1" /usr/sbin/named -g -4 -n 1 -c /tmp/named.conf`, "sh", root, dir)
	named.Stdout, named.Stderr, named.SysProcAttr = &log, &log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	h.Check(t, named.Start())
	stop = sync.OnceFunc(func() { _, _ = named.Process.Kill(), named.Wait() })
	t.Cleanup(func() {
		if stop(); t.Failed() {
			t.Log(log.String()[max(0, log.Len()-3000):])
		}
	})
	h.Eventually(t, time.Minute, func() error {
		answer, err := dns.Exchange(new(dns.Msg).SetQuestion("example.test.", dns.TypeSOA), bindAddress)
		if err == nil && !answer.Authoritative {
			err = fmt.Errorf("the zone is not loaded: %s", answer)
		}
		return err
	})
	return stop
}

// zone returns the records below k8s.example.test, by a zone transfer, each as "<host> <type> <data>".
func zone(t *testing.T) (records []string) {
	t.Helper()
	for part := range h.Must(new(dns.Transfer).In(new(dns.Msg).SetAxfr("example.test."), bindAddress))(t) {
		h.Check(t, part.Error)
		for _, r := range part.RR {
			fields := strings.Fields(r.String())
			if host, ours := strings.CutSuffix(fields[0], ".k8s.example.test."); ours {
				records = append(records, host+" "+strings.Join(fields[3:], " "))
			}
		}
	}
	slices.Sort(records)
	return records
}
