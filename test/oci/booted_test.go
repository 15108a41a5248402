//go:build e2e && slow

package oci_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/slipway/slipway/internal/agent/render"
	"github.com/slipway/slipway/internal/release"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/workspace"
	h "github.com/slipway/slipway/test/harness"
)

func init() {
	h.Checkout = filepath.Join(workspace.Dir, ".booted")
	prepare = func(ctx context.Context) error { return h.PrepareBoot(ctx, imagePackages...) }
}

// TestBooted forms a cluster from the user data that the emulator was given, and changes it with the gates really waiting.
func TestBooted(t *testing.T) {
	lan := h.NewLAN(t, "oci-booted", vcnRange, imagePackages...)
	c := newCompute(t, lan, start(t, "oci-booted", "oci", fmt.Sprintf(`protect: false, kubernetes: {version: %s}, mirror: %s,
		api: {access: private, allowFrom: [10.1.0.0/24]}, etcd: {snapshots: {every: 30s}}, controlPlane: {count: 1}, nodePools: {general: null};
		nodePools: {general: {count: 2}}, oci: {etcdBalancer: {allowFrom: [10.1.0.0/24]}, groups: {general: {volumeGiB: 50, volumePath: /data}}}`,
		release.Defaults.Kubernetes, lan.Mirror())))
	c.during(t, "the first update", "", up...)
	c.Kubeconfig = h.Must(c.WriteKubeconfig(t.Context()))(t)
	t.Cleanup(func() { _ = os.RemoveAll(filepath.Dir(c.Kubeconfig)) })
	c.checkBooted(t)

	c.ending = func(name string) {
		if strings.Contains(c.Run(t, "get pods -l app=web -o wide"), name) {
			t.Errorf("%s is ended before it is drained", name)
		}
	}
	first, writer := c.workers(t, 2), c.Write(t)
	const replaced = "etcd: {diskGiB: 60}, nodePools: {general: {diskGiB: 60}}"
	c.during(t, "replacing etcd and the workers", replaced, up...)
	for _, name := range c.workers(t, 2) {
		if name == first[0] || name == first[1] {
			t.Errorf("%s was not replaced", name)
		}
	}
	// It fails if any write that was acknowledged is gone.
	writer.Stop(t, 30*time.Second)
	c.during(t, "shrinking the pool", replaced+"; nodePools: {general: {count: 1}}", up...)
	c.workers(t, 1)
	c.Answers(t)

	c.ending = nil
	c.during(t, "the destroy", replaced, destroy...)
	c.holdsOnly(t, nil)
	t.Logf("denied to machines: %q", c.front.Denied())
}

// workers returns their names. Every node must be ready, and be the instance that it says.
func (c *compute) workers(t *testing.T, want int) (names []string) {
	t.Helper()
	for _, node := range c.Nodes(t) {
		if m := c.machines[node.Name]; m == nil || node.Spec.ProviderID != m.id {
			t.Fatalf("%s says it is %s, and is %v", node.Name, node.Spec.ProviderID, m)
		} else if !spec.GroupOf(node.Name).Core() {
			names = append(names, node.Name)
		}
	}
	if len(names) != want {
		t.Fatalf("the workers are %v, want %d", names, want)
	}
	return names
}

func (c *compute) checkBooted(t *testing.T) {
	worker := c.workers(t, 2)[0]
	t.Run("it works", func(t *testing.T) { c.Works(t) })
	c.Safe(t, worker, "control-plane-0", "etcd-0")
	t.Run("a pod cannot reach the metadata service", func(t *testing.T) {
		_, err := c.Kubectl("", "exec", "deployment/web", "--", "/app", "dial", metadata+":80")
		h.Contains(t, fmt.Sprint(err), "timeout")
		h.Check(t, c.Dial(t, worker, metadata+":80"))
	})
	t.Run("etcd's data is on its volume", func(t *testing.T) {
		h.Contains(t, h.Must(c.Shell("etcd-0", "findmnt -no SOURCE,FSTYPE --target "+render.EtcdLog))(t), "/dev/loop", "ext4")
	})
	t.Run("etcd's balancer needs the client certificate", c.checkEtcdBalancer)
	t.Run("a worker's agent is small", func(t *testing.T) { c.SmallAgent(t, worker) })

	// After a restart the image's firewall is still open and still guards the instance's services, and the volume is kept.
	h.Must(c.Shell(worker, "echo kept >/data/file; sync"))(t)
	c.start(t, worker, map[string]string{})
	c.attach(t, worker)
	h.Eventually(t, 90*time.Second, func() error { return c.Dial(t, "control-plane-0", c.machines[worker].address+":10250") })
	host := h.Must(c.Shell(worker, "cat /data/file; findmnt -no SOURCE /data; iptables -S; cat /etc/iptables/rules.v4"))(t)
	if h.Contains(t, host, "kept\n/dev/loop", "-j InstanceServices", "tcp-reset"); strings.Contains(host, "icmp-host-prohibited") {
		t.Errorf("the image's rules still reject:\n%s", host)
	}
	h.Eventually(t, time.Minute, func() error {
		if !strings.Contains(strings.Join(c.Objects(c.bucket(), spec.SnapshotPrefix), " "), ".db") {
			return fmt.Errorf("no snapshot has reached the store; denied: %q", c.front.Denied())
		}
		return nil
	})
	c.Answers(t)
}

func (c *compute) checkEtcdBalancer(t *testing.T) {
	var output struct{ Endpoint, CACertificate, Certificate, Key string }
	h.Check(t, c.Read(t.Context(), &output, "stack", "output", "etcdClient", "--json", "--show-secrets"))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(output.CACertificate))
	get := func(certificates ...tls.Certificate) error {
		client := http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, Certificates: certificates}}}
		response, err := client.Do(h.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, output.Endpoint+"/health", nil))(t))
		if err != nil {
			return err
		}
		h.Contains(t, response.Status, "200")
		return response.Body.Close()
	}
	h.Check(t, get(h.Must(tls.X509KeyPair([]byte(output.Certificate), []byte(output.Key)))(t)))
	if get() == nil {
		t.Error("etcd answers a client with no certificate")
	}
}
