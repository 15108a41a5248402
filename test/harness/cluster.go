//go:build e2e

package harness

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/slipway/slipway/internal/cloud/local/host"
	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/kit"
)

// Cluster is a running cluster whose machines are local ones, whichever cloud's user data they booted from.
type Cluster struct {
	Site       host.Site
	Kubeconfig string
	// Image is AppImage as the machines can pull it.
	Image string
}

// Kubectl runs kubectl with the output kubeconfig, which has it verify the API's certificate.
func (c Cluster) Kubectl(input string, args ...string) (string, error) {
	k, err := kit.Open(os.Stderr)
	if err != nil {
		return "", err
	}
	kubectl, err := k.Tool(context.Background(), "kubectl")
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	return command.Feed(ctx, input, append([]string{kubectl, "--kubeconfig", c.Kubeconfig, "--cache-dir", c.Kubeconfig + ".cache"}, args...)...)
}

// Run is Kubectl that must succeed, with arguments split at spaces.
func (c Cluster) Run(t testing.TB, args string) string {
	t.Helper()
	return Must(c.Kubectl("", strings.Fields(args)...))(t)
}

// Config returns the output kubeconfig for client-go.
func (c Cluster) Config(t testing.TB) *rest.Config {
	t.Helper()
	config := Must(clientcmd.BuildConfigFromFlags("", c.Kubeconfig))(t)
	if config.Insecure || len(config.CAData) == 0 {
		t.Fatal("the kubeconfig does not verify the API")
	}
	config.QPS = -1
	return config
}

// Client returns a client with the output kubeconfig.
func (c Cluster) Client(t testing.TB) *kubernetes.Clientset {
	t.Helper()
	return Must(kubernetes.NewForConfig(c.Config(t)))(t)
}

// Nodes returns the nodes, which must all be ready and schedulable right now, and be exactly those named if any is.
func (c Cluster) Nodes(t testing.TB, names ...string) []core.Node {
	t.Helper()
	nodes := Must(c.Client(t).CoreV1().Nodes().List(t.Context(), meta.ListOptions{}))(t).Items
	var got []string
	for _, node := range nodes {
		got = append(got, node.Name)
		if !Schedulable(node) {
			t.Fatalf("%s: conditions %+v, spec %+v", node.Name, node.Status.Conditions, node.Spec)
		}
	}
	if len(names) > 0 && !slices.Equal(got, names) {
		t.Fatalf("the nodes are %v, want %v", got, names)
	}
	return nodes
}

// Schedulable reports whether a node is ready and has none of the taints that Kubernetes sets by itself.
func Schedulable(node core.Node) bool {
	ready := slices.ContainsFunc(node.Status.Conditions, func(c core.NodeCondition) bool { return c.Type == core.NodeReady && c.Status == core.ConditionTrue })
	return ready && !node.Spec.Unschedulable && !slices.ContainsFunc(node.Spec.Taints, func(t core.Taint) bool { return strings.HasPrefix(t.Key, "node.kubernetes.io/") })
}

// Names returns the names of a group's first machines.
func Names(group string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("%s-%d", group, i)
	}
	return names
}

// Deploy runs the app as Service "web", with two replicas on different nodes if there are two that
// take pods, and a disruption budget.
func (c Cluster) Deploy(t testing.TB) {
	t.Helper()
	Must(c.Kubectl(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      tolerations: [{key: workload, operator: Exists}]
      topologySpreadConstraints:
      - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor, labelSelector: {matchLabels: {app: web}}}
      containers:
      - {name: app, image: `+c.Image+`, args: [serve], readinessProbe: {httpGet: {port: 8080}, periodSeconds: 1, timeoutSeconds: 5}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}
`, "apply", "--validate=false", "-f", "-"))(t)
	c.Run(t, "rollout status deployment/web --timeout=120s")
}

// Pods returns the app's pods that are not ending.
func (c Cluster) Pods(t testing.TB) []core.Pod {
	t.Helper()
	pods := Must(c.Client(t).CoreV1().Pods("default").List(t.Context(), meta.ListOptions{LabelSelector: "app=web"}))(t).Items
	return slices.DeleteFunc(pods, func(p core.Pod) bool { return p.DeletionTimestamp != nil })
}

// Answers checks that a pod reaches the Service by its name, which takes exec, DNS and kube-proxy.
func (c Cluster) Answers(t testing.TB) {
	t.Helper()
	Eventually(t, 90*time.Second, func() error {
		answer, err := c.Kubectl("", "exec", "deployment/web", "--", "/app", "get", "http://web")
		if err == nil && !strings.HasPrefix(answer, "web-") {
			err = fmt.Errorf("the Service answered %q", answer)
		}
		return err
	})
}
