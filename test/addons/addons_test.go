//go:build e2e && slow

package addons_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/slipway/slipway/components/local"
	"github.com/slipway/slipway/internal/command"
	h "github.com/slipway/slipway/test/harness"
)

const hello = "./test/addons/testdata/hello"

// repository serves two versions of the test chart.
func repository(t *testing.T) string {
	dir := t.TempDir()
	for _, version := range []string{"1.0.0", "2.0.0"} {
		h.Must(helm(t.Context(), "", "package", filepath.Join(h.Checkout, hello), "--version", version, "--destination", dir))(t)
	}
	h.Must(helm(t.Context(), "", "repo", "index", dir))(t)
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)
	return server.URL
}

func lacks(t *testing.T, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Fatalf("want no %q in:\n%s", part, text)
	}
}

// changed matches a step on a resource of the Kubernetes provider, in what an update or a preview prints.
var changed = regexp.MustCompile(`(?m)^\s*[-+~]+\s*kubernetes:\w.*`)

func untouched(t *testing.T, printed string) {
	t.Helper()
	if steps := changed.FindAllString(printed, -1); len(steps) > 0 {
		t.Fatal(steps)
	}
}

// TestAddons takes one cluster through every step, since each takes minutes to start.
func TestAddons(t *testing.T) {
	t.Setenv("HELM_CACHE_HOME", t.TempDir())
	s, served := h.NewStack(t, "addons"), repository(t)
	s.Set(t, "controlPlane", "{count: 1}", "nodePools", "{edge: {count: 1, edge: true}}", "mirror", "{images: 'http://10.0.0.1'}", "kubernetes",
		"{flags: {apiServer: {feature-gates: MutatingAdmissionPolicy=true, runtime-config: admissionregistration.k8s.io/v1beta1=true}}}")
	chart := func(version, more string) string {
		return fmt.Sprintf("hello: {chart: hello, repository: '%s', version: '%s', %s}", served, version, more)
	}
	shown := func(t *testing.T) string {
		return s.Run(t, "get -n hello configmap hello -o jsonpath={.data.version}{.data.shown}")
	}
	uids := func(t *testing.T) string {
		return s.Run(t, "get -n hello configmap/hello deployment/hello -o jsonpath={..uid}")
	}
	step := func(name string, run func(*testing.T)) {
		if !t.Run(name, run) {
			pods, _ := s.Kubectl("", "get", "pods,events", "--all-namespaces")
			t.Fatal(pods)
		}
	}

	step("a chart is previewed before the cluster exists, and installed", func(t *testing.T) {
		s.Set(t, "addons", "{charts: {"+chart("1.0.0", `privileged: true, values: "{hostPID: true, shown: {l: [], big: 10000000, s: '010', e: ''}}"`)+"}}")
		h.Contains(t, changed.FindString(h.Must(s.Make("preview"))(t)), "+ kubernetes:")
		s.Up(t)
		h.Contains(t, shown(t), `1.0.0{"audience":"world","big":10000000,"e":"","greeting":"hello","l":[],"s":"010"}`)
		h.Contains(t, s.Run(t, "get -n hello pods -o jsonpath={..hostPID}{..phase}"), "trueRunning")
		s.Unchanged(t)
	})
	step("it is upgraded, and loses its values and its exemption", func(t *testing.T) {
		before := uids(t)
		s.Set(t, "addons", "{charts: {"+chart("2.0.0", "")+"}}").Up(t)
		h.Contains(t, shown(t)+uids(t), `2.0.0{"audience":"world","greeting":"hello"}`+before)
		lacks(t, s.Run(t, "get namespace hello --show-labels"), "privileged")
	})
	step("a kubeconfig with another authority and certificate replaces nothing", func(t *testing.T) {
		before, kubeconfig := uids(t), h.Must(os.ReadFile(s.Kubeconfig))(t)
		for _, stage := range []string{"prepare", "switch"} {
			printed := s.Set(t, "pki", "{generation: 2, rotation: "+stage+"}").Up(t)
			h.Contains(t, printed, "pulumi:providers:kubernetes addons updated")
			untouched(t, printed)
		}
		lacks(t, string(h.Must(os.ReadFile(s.Kubeconfig))(t)), string(kubeconfig))
		h.Contains(t, uids(t), before)
	})
	step("with the API down a preview and a repair finish, and a refresh drops nothing", func(t *testing.T) {
		before := uids(t)
		s.Kill(t, "control-plane-0")
		untouched(t, h.Must(s.Make("preview"))(t))
		_, err := command.Run(t.Context(), filepath.Join(h.Checkout, ".slipway", "bin", "pulumi"), "refresh", "--yes", "--skip-preview", "--stack", s.Name)
		h.Contains(t, fmt.Sprint(err), "unreachable")
		h.Contains(t, s.Pulumi(t, "stack", "--show-urns"), "addons-chart-hello")
		s.Set(t, "addons", "{charts: {"+chart("2.0.0", "values: {shown: {greeting: again}}")+"}}").Up(t)
		h.Contains(t, shown(t)+uids(t), `"greeting":"again"}`+before)
	})
	step("a release that the cluster has lost comes back after a refresh", func(t *testing.T) {
		h.Must(helm(t.Context(), "", "uninstall", "hello", "--namespace", "hello", "--kubeconfig", s.Kubeconfig, "--wait"))(t)
		s.Pulumi(t, "refresh", "--yes", "--skip-preview")
		s.Up(t)
		h.Contains(t, shown(t), `"greeting":"again"`)
	})
	step("the last chart is removed, and its namespace stays", func(t *testing.T) {
		s.Set(t, "addons", "").Up(t)
		h.Contains(t, s.Run(t, "get -n hello configmap/hello deployment/hello namespace/hello --ignore-not-found -o jsonpath=[{.items[*].kind}]"), "[Namespace]")
		lacks(t, s.Pulumi(t, "stack", "--show-urns"), "providers:kubernetes")
	})
	step("add-ons are installed", func(t *testing.T) {
		s.Set(t, "addons", fmt.Sprintf("{ingress: {chart: %q, values: {image: {tag: %s}}}, metrics: {chart: %q}, storage: {chart: %q}, networkPolicy: {}, charts: {own: {chart: %s}}}",
			archive("traefik-40.1.0"), traefikTag, archive("metrics-server-3.13.1"), archive("local-path-provisioner-0.0.37"), hello)).Up(t)
		s.Deploy(t)
		s.Unchanged(t)
	})
	running(t, s.Cluster)
	t.Run("charts render", func(t *testing.T) { chartsRender(t, s.Cluster) })
	step("a preview and a destroy finish with the API down", func(t *testing.T) {
		s.Kill(t, "control-plane-0")
		untouched(t, h.Must(s.Make("preview"))(t))
		h.Contains(t, h.Must(s.Make("destroy"))(t), "addons-traefik deleted")
	})
}

// The kit has no Cilium, so a chart that is slow to bring a network takes its place.
func TestThePodNetworkPrecedesTheNodes(t *testing.T) {
	s := h.NewStack(t, "network").Set(t, "controlPlane", "{count: 1}", "cni", "cilium",
		"addons", "{cilium: {chart: ./test/addons/testdata/network, values: {shell: '10.0.0.1/"+local.ShellImage+"'}}}")
	s.Up(t)
	s.Nodes(t, "control-plane-0")
	h.Contains(t, s.Run(t, "get -n kube-system deployment coredns -o jsonpath={.status.availableReplicas}"), "1")
}
