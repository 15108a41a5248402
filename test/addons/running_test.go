//go:build e2e && slow

package addons_test

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway/slipway/components/addons"
	"github.com/slipway/slipway/components/local"
	"github.com/slipway/slipway/internal/command"
	h "github.com/slipway/slipway/test/harness"
)

const patience = 3 * time.Minute

// running checks what add-ons do on a cluster that has them, and the app.
func running(t *testing.T, c h.Cluster) {
	t.Run("a request reaches a pod through Traefik on an edge node", func(t *testing.T) { ingressRoutes(t, c) })
	t.Run("kubectl top nodes answers", func(t *testing.T) { metricsAnswer(t, c) })
	t.Run("a volume outlives its pod", func(t *testing.T) { volumesLast(t, c) })
	t.Run("a NetworkPolicy blocks traffic", func(t *testing.T) { policiesBlock(t, c) })
	t.Run("pods of an account with a role get a token", func(t *testing.T) { accountsGetTokens(t, c) })
}

func create(t *testing.T, c h.Cluster, text string) {
	t.Helper()
	h.Must(c.Kubectl(text, "apply", "-f", "-"))(t)
	t.Cleanup(func() { h.Must(c.Kubectl(text, "delete", "--ignore-not-found", "--wait=false", "-f", "-"))(t) })
}

func ingressRoutes(t *testing.T, c h.Cluster) {
	create(t, c, `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  rules: [{host: ingress.test, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: web}
spec:
  parentRefs: [{name: traefik-gateway, namespace: traefik}]
  hostnames: [gateway.test]
  rules: [{backendRefs: [{name: web, port: 80}]}]
`)
	// The hub is outside every group of the firewall, as the world is.
	get := func(url, address string) (string, error) {
		return command.Run(t.Context(), c.Site.InHub("curl", "-sSk", "--noproxy", "*", "--max-time", "3", "--connect-to", "::"+address+":", url)...)
	}
	const edge, controlPlane = "10.0.0.30", "10.0.0.10"
	for url, want := range map[string]string{"http://ingress.test": "web-", "https://ingress.test": "web-", "http://gateway.test": "web-", "http://other.test": "404"} {
		h.Eventually(t, patience, func() error {
			answer, err := get(url, edge)
			if err == nil && !strings.HasPrefix(answer, want) {
				err = fmt.Errorf("%s answers %q", url, answer)
			}
			return err
		})
	}
	_, err := get("http://ingress.test", controlPlane)
	h.Contains(t, fmt.Sprint(err), "curl: (28)")
}

func metricsAnswer(t *testing.T, c h.Cluster) {
	h.Eventually(t, patience, func() error {
		top, err := c.Kubectl("", "top", "nodes", "--no-headers")
		if err == nil && (strings.Count(top, "Mi") != 2 || strings.Contains(top, "unknown")) {
			err = errors.New(top)
		}
		return err
	})
	lacks(t, c.Run(t, "get -n kube-system deployment/metrics-server apiservice/v1beta1.metrics.k8s.io -o jsonpath={..spec}"), "insecure")
	block, _ := pem.Decode(h.Must(c.Client(t).CoreV1().Secrets(addons.System).Get(t.Context(), "metrics-server", meta.GetOptions{}))(t).Data["tls.crt"])
	certificate := h.Must(x509.ParseCertificate(block.Bytes))(t)
	h.Contains(t, fmt.Sprint(certificate.NotAfter.After(time.Now().AddDate(9, 0, 0)), certificate.DNSNames), "true", ".svc.cluster.local")
}

func volumesLast(t *testing.T, c h.Cluster) {
	create(t, c, `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`)
	for _, name := range []string{"first", "second"} {
		create(t, c, fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata: {name: %[1]s}
spec:
  restartPolicy: Never
  containers: [{name: shell, image: 10.0.0.1/%[2]s, args: [-c, "echo %[1]s >> /data/log; cat /data/log"], volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
`, name, local.ShellImage))
		c.Run(t, "wait --for=jsonpath={.status.phase}=Succeeded --timeout=170s pod/"+name)
	}
	h.Contains(t, c.Run(t, "logs second"), "first\nsecond")
}

func policiesBlock(t *testing.T, c h.Cluster) {
	target := "http://" + c.Pods(t)[0].Status.PodIP + ":8080"
	// One client is on the server's node, where traffic crosses only a bridge, and the others on another.
	clients := map[string]string{"near": "edge-0", "far": "control-plane-0", "friend": "control-plane-0"}
	for name, node := range clients {
		create(t, c, fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata: {name: %s, labels: {client: %[1]s}}\nspec: {nodeName: %s, containers: [{name: app, image: %s, args: [serve]}]}",
			name, node, c.Image))
	}
	c.Run(t, "wait --for=condition=Ready --timeout=170s pod -l client")
	expect := func(allowed ...string) {
		t.Helper()
		for name := range clients {
			h.Eventually(t, patience, func() error {
				answer, err := c.Kubectl("", "exec", name, "--", "/app", "get", target)
				want := "Timeout"
				if strings.Contains(fmt.Sprint(allowed), name) {
					want = "web-"
				}
				if !strings.Contains(answer, want) {
					return fmt.Errorf("%s got %q, %s; want %s", name, answer, fmt.Sprint(err), want)
				}
				return nil
			})
		}
	}
	expect("near", "far", "friend")
	create(t, c, `
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web}
spec: {podSelector: {matchLabels: {app: web}}, ingress: [{from: [{podSelector: {matchLabels: {client: friend}}}]}]}
`)
	expect("friend")
	c.Run(t, "delete networkpolicy web")
	expect("near", "far", "friend")
}

// accountsGetTokens runs the admission policy of an AWS stack, and compares the keys that it would publish with the API server's.
func accountsGetTokens(t *testing.T, c h.Cluster) {
	key := h.Must(c.Shell("control-plane-0", "cat /etc/slipway/kube-apiserver/service-account.key"))(t)
	h.Contains(t, c.Run(t, "get --raw /openid/v1/jwks"), h.Must(addons.KeySet(key))(t))

	var policy []map[string]any
	for _, made := range h.Must(installed())(t)["aws"] {
		if strings.Contains(made.Type, "MutatingAdmissionPolicy") {
			policy = append(policy, made.Inputs)
		}
	}
	apply(t, c, inBeta(policy))
	create(t, c, "apiVersion: v1\nkind: Namespace\nmetadata: {name: apps}\n---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: web, namespace: apps}\n"+
		"---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: web, namespace: default}")
	admitted := func(namespace, more string) (text string, pod core.Pod) {
		printed := h.Must(c.Kubectl(fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: %s}\nspec: {serviceAccountName: web, %s}", namespace, more),
			"create", "--dry-run=server", "-o", "json", "-f", "-"))(t)
		h.Check(t, json.Unmarshal([]byte(printed), &pod))
		return string(h.Must(json.Marshal(pod.Spec))(t)), pod
	}
	const bare = "automountServiceAccountToken: false, containers: [{name: a, image: a}]"
	h.Eventually(t, patience, func() error {
		if text, _ := admitted("apps", bare); !strings.Contains(text, `"serviceAccountToken":{"audience":"sts.amazonaws.com"`) {
			return errors.New(text)
		}
		return nil
	})
	_, pod := admitted("apps", "initContainers: [{name: i, image: a}], containers: [{name: a, image: a}, {name: b, image: a, env: [{name: Z, value: z}, {name: AWS_REGION, value: own}]}]")
	for i, container := range append(pod.Spec.InitContainers, pod.Spec.Containers...) {
		h.Contains(t, fmt.Sprint(container.Env, container.VolumeMounts), "AWS_ROLE_ARN addons-account-apps/web", "/var/run/secrets/aws/token", "aws-token true",
			[]string{"AWS_REGION eu-west-1", "AWS_REGION eu-west-1", "AWS_REGION own"}[i])
	}
	other, _ := admitted("default", bare)
	lacks(t, other, "aws")
}
