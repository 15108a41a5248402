//go:build e2e

package bench_test

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/release"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/test/harness"
)

// kubeadm is given its best: programs and images in place, ECDSA keys, no preflight checks, no balancer before
// the first control plane, and workers that join at once, beside the other control planes.
type kubeadm struct {
	*preload
	harness.Cluster
	workers []string
}

var controlPlanes = harness.Names("control-plane", 3)

func (k *kubeadm) cluster() harness.Cluster { return k.Cluster }

// step runs one step of kubeadm/node.sh on a machine.
func (k *kubeadm) step(t testing.TB, machine string, v release.Versions, input string, args ...string) error {
	_, err := command.Feed(t.Context(), input, k.Site.InMachine(machine, append([]string{"env", "KUBERNETES=" + v.Kubernetes, "sh", "/bench/node.sh"}, args...)...)...)
	return err
}

func (k *kubeadm) create(t testing.TB, v release.Versions, workers int) func() {
	k.prepare(t)
	k.workers = harness.Names("general", workers)
	k.Cluster = harness.Cluster{Site: newSite(t, "kubeadm"), Kubeconfig: filepath.Join(t.TempDir(), "kubeconfig"), Image: gateway + harness.AppImage}
	expand := strings.NewReplacer("$KUBERNETES", v.Kubernetes, "$COREDNS", v.CoreDNS, "$ETCD", v.Etcd, "$FLANNEL", v.Flannel, "$BALANCER", k.Site.BalancerAddress().String()).Replace
	return func() {
		startNetwork(t, k.Site)
		var targets []spec.Member
		var machines errgroup.Group
		for i, name := range slices.Concat(controlPlanes, k.workers) {
			address := netip.AddrFrom4([4]byte{10, 0, 0, byte(10 + i)})
			if i < len(controlPlanes) {
				targets = append(targets, spec.Member{Name: name, Address: address})
			}
			machines.Go(func() error {
				if err := k.boot(t.Context(), k.Site, name, address); err != nil {
					return err
				}
				return k.step(t, name, v, "", "start")
			})
		}
		harness.Check(t, k.Site.StartBalancer(t.Context(), 6443, targets))
		harness.Check(t, machines.Wait())
		harness.Must(command.Feed(t.Context(), expand(read(t, "kubeadm/init.yaml")), k.Site.InMachine(controlPlanes[0], "tee", "/bench/init.yaml")...))(t)
		harness.Check(t, k.step(t, controlPlanes[0], v, "", "init"))
		admin := harness.Must(k.Shell(controlPlanes[0], "cat /etc/kubernetes/admin.conf"))(t)
		write(t, k.Kubeconfig, strings.Replace(admin, "10.0.0.10", k.Site.BalancerAddress().String(), 1))

		var joins errgroup.Group
		for _, name := range k.workers {
			joins.Go(func() error { return k.step(t, name, v, admin, "join") })
		}
		harness.Must(k.Kubectl(expand(read(t, "kubeadm/flannel.yaml")), "create", "--validate=false", "-f", "-"))(t)
		for _, name := range controlPlanes[1:] { // etcd takes one new member at a time
			harness.Check(t, k.step(t, name, v, admin, "join", "--control-plane", "--certificate-key", strings.Repeat("0", 64)))
		}
		harness.Check(t, joins.Wait())
	}
}

// upgrade does as Slipway: the API servers in turn, and then one drained node at a time.
func (k *kubeadm) upgrade(t testing.TB, v release.Versions) func() {
	nodes := k.Client(t).CoreV1().Nodes()
	return func() {
		harness.Check(t, k.step(t, controlPlanes[0], v, "", "upgrade", "apply", "v"+v.Kubernetes, "--yes"))
		for _, name := range slices.Concat(controlPlanes[1:], k.workers) {
			harness.Check(t, k.step(t, name, v, "", "upgrade", "node"))
		}
		for _, name := range slices.Concat(controlPlanes, k.workers) {
			k.Run(t, "drain --ignore-daemonsets "+name)
			harness.Check(t, k.step(t, name, v, "", "kubelet"))
			k.Run(t, "uncordon "+name)
			harness.Eventually(t, 2*time.Minute, func() error {
				node, err := nodes.Get(t.Context(), name, meta.GetOptions{})
				if err == nil && (!harness.Schedulable(*node) || !strings.HasPrefix(node.Status.NodeInfo.KubeletVersion, "v"+v.Kubernetes)) {
					err = fmt.Errorf("%s is not back", name)
				}
				return err
			})
		}
		k.Run(t, "-n kube-system rollout status daemonset/kube-proxy")
	}
}

func read(t testing.TB, path string) string { return string(harness.Must(os.ReadFile(path))(t)) }
