//go:build e2e && slow

package oci_test

import (
	"cmp"
	"context"
	"crypto/tls"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/slipway/slipway/internal/cloud/oci"
	"github.com/slipway/slipway/internal/cloud/oci/emulator"
	"github.com/slipway/slipway/internal/cloud/oci/ocitest"
	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/spec"
	h "github.com/slipway/slipway/test/harness"
)

// The VCN is a bridge in the test's own network namespace, which has no way out.
const vcnRange, services, metadata = "10.0.0.0/16", "10.0.0.2", "169.254.169.254"

var imagePackages = []string{"cloud-init", "e2fsprogs", "iptables-persistent", "openssl"}

//go:embed testdata/rules.v4
var imageRules string

// compute runs a local machine for each instance that the emulator has, and is the rest of OCI to it.
type compute struct {
	*h.LAN
	stack
	front    *ocitest.Front
	machines map[string]*machine
	// metadata holds each machine's service by its address, and disks each volume's loop device.
	metadata sync.Map
	disks    map[string]string
	// listening holds the balancers that are served, and rules what the bridge passes.
	listening map[string]bool
	rules     string
	// ending is called before a machine ends, if it is set.
	ending func(name string)
}

type machine struct {
	id, address string
	// devices holds those that it has been shown since it started.
	devices map[string]bool
}

func newCompute(t *testing.T, lan *h.LAN, s stack) *compute {
	c := &compute{
		LAN: lan, stack: s, front: ocitest.NewFront(s.Server, s.region),
		machines: map[string]*machine{}, disks: map[string]string{}, listening: map[string]bool{},
	}
	s.Drains, s.Env = true, append(s.Env, "SLIPWAY_REHEARSAL=0")
	s.proxy.Also(tls.NewListener(c.listen(t, services, 443), s.proxy.TLS), c.front)
	s.proxy.Also(c.listen(t, metadata, 80), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		from, _, _ := net.SplitHostPort(r.RemoteAddr)
		if own, known := c.metadata.Load(from); known {
			own.(http.Handler).ServeHTTP(w, r)
		}
	}))
	return c
}

// during runs a Pulumi command, and meanwhile makes the machines follow the emulator.
func (c *compute) during(t *testing.T, what, changes string, args ...string) {
	t.Helper()
	ended, began := make(chan error, 1), time.Now()
	go func() {
		stdout, stderr, err := c.Try(t, changes, args...)
		if err != nil || strings.Contains(stdout, "this is a rehearsal") {
			err = fmt.Errorf("%s: %w\n%s%s\ndenied: %q", what, err, stdout[max(0, len(stdout)-4000):], stderr, c.front.Denied())
		}
		ended <- err
	}()
	for ; len(ended) == 0; time.Sleep(time.Second) {
		c.follow(t)
	}
	h.Check(t, <-ended)
	c.follow(t)
	t.Logf("%s took %s", what, time.Since(began).Round(time.Second))
}

func (c *compute) follow(t *testing.T) {
	for name, m := range c.machines {
		if len(c.All("instances", "id", m.id)) == 0 {
			if c.ending != nil {
				c.ending(name)
			}
			c.Erase(t, name)
			delete(c.machines, name)
		}
	}
	c.enforce(t)
	c.balance(t)
	for _, instance := range c.All("instances") {
		group := spec.Group(instance.Text("definedTags", c.bucket(), oci.GroupTag))
		name := cmp.Or(instance.Text("freeformTags", oci.MachineTag), oci.Member{ID: instance.Text("id")}.Name(group))
		if c.machines[name] == nil {
			c.launch(t, name, instance)
		}
		c.attach(t, name)
	}
	c.initializeNodes(t)
}

func (c *compute) bucket() string { return c.All("buckets")[0].Text("name") }

func (c *compute) launch(t *testing.T, name string, instance emulator.Resource) {
	m := &machine{id: instance.Text("id")}
	m.address = c.All("vnics", "instanceId", m.id)[0].Text("privateIp")
	c.machines[name] = m
	c.metadata.Store(m.address, c.front.Metadata(instance))
	const seed = "/var/lib/cloud/seed/nocloud/"
	c.start(t, name, map[string]string{
		seed + "user-data": string(h.Must(base64.StdEncoding.DecodeString(instance.Text("metadata", "user_data")))(t)), seed + "meta-data": "instance-id: " + m.id,
		"/etc/cloud/cloud.cfg.d/99-test.cfg": "datasource_list: [NoCloud, None]\nnetwork: {config: disabled}\nmanage_etc_hosts: false\n",
		"/etc/ssl/certs/ca-certificates.crt": string(c.proxy.Trust) + c.Authority.Certificate, "/etc/iptables/rules.v4": imageRules,
		"/etc/systemd/system/image-rules.service": "[Unit]\nDefaultDependencies=no\nBefore=sysinit.target\n" +
			"[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=iptables-restore /etc/iptables/rules.v4\n" +
			// A local machine comes with a directory there. An instance does not.
			"ExecStart=umount " + spec.EtcdVolumePath + "\n",
	})
}

// start also cuts the power of a machine that is running.
func (c *compute) start(t *testing.T, name string, files map[string]string) {
	files["/etc/resolv.conf"] = "nameserver " + c.Host(1) + "\n"
	files["/etc/hosts"] = fmt.Sprintf("127.0.0.1 localhost %s\n%s auth.%[3]s iaas.%[3]s objectstorage.%[3]s\n", name, services, c.region+".oraclecloud.com")
	c.machines[name].devices = map[string]bool{}
	c.Boot(t, name, c.machines[name].address, "", files)
}

// attach shows a machine the volumes that the emulator has attached, under their consistent device paths.
func (c *compute) attach(t *testing.T, name string) {
	m := c.machines[name]
	for _, attachment := range c.All("volumeAttachments", "instanceId", m.id) {
		volume, device := cmp.Or(attachment.Text("volumeId"), attachment.Text("id")), attachment.Text("device")
		if c.disks[volume] == "" {
			file := filepath.Join(t.TempDir(), "volume")
			h.Check(t, errors.Join(os.WriteFile(file, nil, 0o600), os.Truncate(file, 1<<30)))
			c.disks[volume] = h.Must(command.Run(t.Context(), "losetup", "--find", "--show", file))(t)
			t.Cleanup(func() { _, _ = command.Run(context.Background(), "losetup", "--detach", c.disks[volume]) })
		}
		if !m.devices[device] {
			h.Must(c.Shell(name, fmt.Sprintf(`set -- %s %s; mknod $1 b 7 ${1#/dev/loop}; mkdir -p ${2%%/*}; ln -s $1 $2`, c.disks[volume], device)))(t)
			m.devices[device] = true
		}
	}
}
