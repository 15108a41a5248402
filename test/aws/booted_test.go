//go:build e2e && slow

package aws_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/slipway/slipway/internal/agent/render"
	awscloud "github.com/slipway/slipway/internal/cloud/aws"
	"github.com/slipway/slipway/internal/cloud/aws/moto"
	"github.com/slipway/slipway/internal/cloud/local/host"
	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/kit"
	"github.com/slipway/slipway/internal/release"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/workspace"
	"github.com/slipway/slipway/test/harness"
)

// The real cloud controller is built from its module, which takes about eight minutes of one core the first time.
const controllerVersion = "1.34.3"

var (
	programs      = filepath.Join(workspace.Dir, ".booted")
	imagePackages = []string{"cloud-init", "e2fsprogs"}
)

func init() {
	thorough, harness.Checkout = true, programs
	prepare = func(ctx context.Context) error {
		k, err := kit.Open(os.Stderr)
		if err := errors.Join(err, host.Check()); err != nil {
			return err
		}
		if err := k.Prepare(ctx, release.Defaults); err != nil {
			return err
		}
		_, err = k.MachineImage(ctx, imagePackages...)
		_, buildErr := command.Run(ctx, "sh", "-ec", `export CGO_ENABLED=0 GOBIN="$PWD/$1"; go build -trimpath -o "$2" ./test/app; go install -trimpath "$3"`,
			"sh", programs, harness.AppPath(), "k8s.io/cloud-provider-aws/cmd/aws-cloud-controller-manager@v"+controllerVersion)
		return errors.Join(err, buildErr)
	}
}

// TestBooted forms an air-gapped cluster from the user data that moto was given.
func TestBooted(t *testing.T) {
	k := harness.Must(kit.Open(os.Stderr))(t)
	s := start(t, "booted", "aws-airgapped", fmt.Sprintf(`protect: false, kubernetes: {version: %s}, aws: {controllerVersion: %s},
		etcd: {snapshots: {every: 30s}}, nodePools: {general: {count: 2, min: 2}}`, release.Defaults.Kubernetes, controllerVersion))
	s.Env = append(s.Env, "SLIPWAY_REHEARSAL=0")
	s.send("ecr", http.MethodPost, "/", `{"repositoryName":"team/app"}`,
		"Content-Type", "application/x-amz-json-1.1", "X-Amz-Target", "AmazonEC2ContainerRegistry_V20150921.CreateRepository")
	before := s.contents()
	ec2 := newFakeEC2(s.account, harness.Must(k.MachineImage(t.Context(), imagePackages...))(t))
	registry := moto.Account + ".dkr.ecr." + ec2.domain()
	c := harness.Cluster{Site: ec2.site, Image: registry + "/team/app:1"}
	upstream := serveUpstream(t, k, ec2)
	makeTarget := asOperator(t, s, ec2, registry, upstream)

	running, stop := context.WithCancel(t.Context())
	defer stop()
	booting, updated, began := make(chan error, 1), make(chan error, 1), time.Now()
	go func() { booting <- ec2.keepUp(running) }()
	go func() {
		stdout, stderr, err := s.Try(t, "", up...)
		if err != nil || strings.Contains(stdout, "this is a rehearsal") {
			err = fmt.Errorf("pulumi up: %w\n%s%s", err, stdout[max(0, len(stdout)-4000):], stderr)
		}
		updated <- err
	}()
	harness.Eventually(t, 3*time.Minute, func() error { _, err := makeTarget("airgap"); return err })
	select {
	case err := <-booting:
		t.Fatal(err)
	case err := <-updated:
		must(t, err)
	}
	t.Logf("pulumi up returned after %s", time.Since(began).Round(time.Second))

	c.Kubeconfig = harness.Must(s.WriteKubeconfig(t.Context()))(t)
	defer func() { _ = os.RemoveAll(filepath.Dir(c.Kubeconfig)) }()
	balancer := harness.Must(net.Listen("tcp", gateway+":6443"))(t)
	defer func() { _ = balancer.Close() }()
	go ec2.balance(balancer)
	// First: the worker that is drained later goes on running here, and rightly reports that it has no Node.
	harness.Contains(t, harness.Must(makeTarget("status"))(t), "control-plane-2", "general-")
	checkBooted(t, c, ec2)

	stop()
	must(t, errors.Join(<-booting, ec2.site.StopNetwork(t.Context())))
	t.Log("the machines are stopped, having called ", slices.Sorted(maps.Keys(ec2.called)))
	t.Parallel() // only now are the cores free for other tests
	s.run("", destroy...)
	s.holdsOnly(before)
}

func checkBooted(t *testing.T, c harness.Cluster, ec2 *fakeEC2) {
	nodes := c.Nodes(t)
	if len(nodes) != 5 {
		t.Fatalf("%d nodes, want 5", len(nodes))
	}
	worker := ec2.find(func(m *machine) bool { return !spec.GroupOf(m.name).Core() })
	t.Run("each node is the instance that the cloud controller says", func(t *testing.T) {
		for _, node := range nodes {
			m := ec2.find(func(m *machine) bool { return m.name == node.Name })
			if m == nil || node.Spec.ProviderID != "aws:///"+m.Zone+"/"+m.ID || node.Labels["topology.kubernetes.io/zone"] != m.Zone ||
				node.Status.Addresses[0].Address != m.Address {
				t.Errorf("%s is %s at %v, with %v", node.Name, node.Spec.ProviderID, node.Status.Addresses, node.Labels)
			}
		}
	})
	t.Run("pods from ECR work", func(t *testing.T) { c.Works(t) })
	c.Safe(t, worker.name, "control-plane-0", "control-plane-1")
	t.Run("a pod cannot reach the metadata service", func(t *testing.T) {
		_, err := c.Kubectl("", "exec", "deployment/web", "--", "/app", "dial", metadata+":80")
		harness.Contains(t, fmt.Sprint(err), "timeout")
		must(t, c.Dial(t, worker.name, metadata+":80"))
	})
	t.Run("etcd's data is on its volume", func(t *testing.T) {
		harness.Contains(t, harness.Must(c.Shell("control-plane-0", "findmnt -no SOURCE,FSTYPE --target "+render.EtcdLog))(t), "/dev/loop", "ext4")
	})
	t.Run("a Service gets a load balancer", func(t *testing.T) {
		harness.Must(c.Kubectl(balancedService, "apply", "--validate=false", "-f", "-"))(t)
		if _, err := c.Kubectl("", "wait", "service/balanced", "--for=jsonpath={.status.loadBalancer.ingress[0].hostname}", "--timeout=40s"); err != nil {
			t.Fatal(err, c.Run(t, "describe service/balanced"))
		}
	})
	t.Run("a worker that its group ends is drained first", func(t *testing.T) {
		released := func() error {
			if m := ec2.find(func(m *machine) bool { return m.held.Load() != nil }); m != nil {
				return fmt.Errorf("%s is still held", m.name)
			}
			return nil
		}
		harness.Eventually(t, 30*time.Second, released)
		worker.held.Store(new(heldBy[awscloud.DrainHook]))
		harness.Eventually(t, 90*time.Second, released)
		if left := c.Run(t, "get pods -l app=web -o wide") + c.Run(t, "get nodes"); strings.Contains(left, worker.name) {
			t.Errorf("%s was released too soon:\n%s", worker.name, left)
		}
		c.Answers(t)
	})
	t.Run("snapshots reach the store", func(t *testing.T) {
		bucket := value(ec2.send("s3", http.MethodGet, "/", ""), "Name")
		harness.Contains(t, ec2.send("s3", http.MethodGet, "/"+bucket+"?list-type=2&prefix="+spec.SnapshotPrefix, ""), ".db</Key>")
	})
	t.Run("a worker's agent is small", func(t *testing.T) { c.SmallAgent(t, worker.name) })
}

const balancedService = `
apiVersion: v1
kind: Service
metadata: {name: balanced, annotations: {service.beta.kubernetes.io/aws-load-balancer-internal: "true"}}
spec: {type: LoadBalancer, selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}
`

// serveUpstream stands in for the internet with the kit's mirror and the cloud controller, and puts the tests' image in ECR.
func serveUpstream(t *testing.T, k *kit.Kit, ec2 *fakeEC2) string {
	// These go in a kit of their own, since the controller must trust this run's certificate.
	dir, usual := t.TempDir(), os.Getenv("SLIPWAY_CACHE")
	must(t, os.Setenv("SLIPWAY_CACHE", dir))
	own := harness.Must(kit.Open(nil))(t)
	must(t, os.Setenv("SLIPWAY_CACHE", usual))
	trust := filepath.Join(dir, "trust")
	must(t, os.WriteFile(trust, ec2.trust, 0o644))
	must(t, own.AddImage(t.Context(), "registry.k8s.io/provider-aws/cloud-controller-manager:v"+controllerVersion,
		map[string]string{"/controller": filepath.Join(programs, "aws-cloud-controller-manager"), "/etc/ssl/certs/ca-certificates.crt": trust}, "/controller"))
	must(t, own.AddImage(t.Context(), harness.AppImage, map[string]string{"/app": harness.AppPath()}, "/app"))

	mux := http.NewServeMux()
	mux.Handle("/", kit.MirrorHandler(harness.Must(k.Mirror(t.Context(), release.Defaults))(t)))
	for _, path := range []string{"/v2/registry.k8s.io/provider-aws/", "/v2/slipway.test/"} {
		mux.Handle(path, kit.MirrorHandler(filepath.Join(dir, "mirror")))
	}
	upstream, ecr := httptest.NewServer(mux), httptest.NewServer(ec2.registry)
	t.Cleanup(upstream.Close)
	defer ecr.Close()
	at := func(server *httptest.Server, image string) name.Reference {
		return harness.Must(name.ParseReference(server.Listener.Addr().String() + "/" + image))(t)
	}
	must(t, remote.Push(at(ecr, "team/app:1"), harness.Must(remote.Get(at(upstream, harness.AppImage)))(t)))
	return upstream.URL
}

// asOperator gives this host the names of the API and the registry, and returns a function that runs a make target
// on the stack as if it were a real one.
func asOperator(t *testing.T, s stack, ec2 *fakeEC2, registry, upstream string) func(target string) (string, error) {
	dir := t.TempDir()
	for file, text := range map[string]string{
		"hosts": "127.0.0.1 localhost\n" + gateway + " api.k8s.example.com " + registry + "\n", "trust": string(ec2.trust),
		"pulumi": "#!/bin/sh\nexec " + s.Pulumi + ` "$@"`,
	} {
		must(t, os.WriteFile(filepath.Join(dir, file), []byte(text), 0o700))
	}
	// In the tests' own mount namespace.
	must(t, syscall.Mount(filepath.Join(dir, "hosts"), "/etc/hosts", "", syscall.MS_BIND, ""))
	t.Cleanup(func() { must(t, syscall.Unmount("/etc/hosts", 0)) })
	return func(target string) (string, error) {
		cmd := exec.CommandContext(t.Context(), "make", target, "STACK="+s.Stack, "CONFIG=stacks/examples/aws-airgapped.yaml")
		cmd.Env = slices.Concat(os.Environ(), s.Env, []string{
			"PATH=" + dir + ":" + os.Getenv("PATH"), "SSL_CERT_FILE=" + filepath.Join(dir, "trust"), "FILES_FROM=" + upstream, "IMAGES_FROM=" + upstream,
		})
		printed, err := cmd.CombinedOutput()
		if err != nil {
			time.Sleep(3 * time.Second)
			err = fmt.Errorf("make %s: %w\n%s", target, err, printed)
		}
		return string(printed), err
	}
}
