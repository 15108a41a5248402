package render

import (
	_ "embed" // for CoreDNS
	"fmt"
	"maps"
	"slices"
	"strings"

	rbac "k8s.io/api/rbac/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway/slipway/internal/release"
	"github.com/slipway/slipway/internal/spec"
)

//go:embed coredns.yaml
var coreDNS string

// BindingLabel marks the role bindings that Slipway makes, so that one which leaves the spec can be deleted.
const BindingLabel = "slipway.io/binding"

const joiners = "system:bootstrappers:slipway"

// Bindings returns the cluster's role bindings.
func Bindings(n *spec.Node) []rbac.ClusterRoleBinding {
	var all []rbac.ClusterRoleBinding
	bind := func(name, role, kind string, subjects ...string) {
		b := rbac.ClusterRoleBinding{
			TypeMeta:   meta.TypeMeta{APIVersion: rbac.SchemeGroupVersion.String(), Kind: "ClusterRoleBinding"},
			ObjectMeta: meta.ObjectMeta{Name: "slipway:" + name, Labels: map[string]string{BindingLabel: "true"}},
			RoleRef:    rbac.RoleRef{APIGroup: rbac.GroupName, Kind: "ClusterRole", Name: role},
		}
		for _, subject := range subjects {
			b.Subjects = append(b.Subjects, rbac.Subject{APIGroup: rbac.GroupName, Kind: kind, Name: subject})
		}
		all = append(all, b)
	}
	bind("join", "slipway:join", rbac.GroupKind, joiners)
	bind("admins", "cluster-admin", rbac.GroupKind, spec.AdminGroup)
	bind("kubelet-client", "system:kubelet-api-admin", rbac.UserKind, KubeletClient)
	// kube-proxy and flannel log in as their node. The role only reads.
	bind("node-proxier", "system:node-proxier", rbac.GroupKind, "system:nodes")
	if o := n.ControlPlane.OIDC; o != nil {
		for _, role := range slices.Sorted(maps.Keys(o.Roles)) {
			var groups []string
			for _, group := range o.Roles[role] {
				groups = append(groups, OIDCPrefix+group)
			}
			bind(OIDCPrefix+role, role, rbac.GroupKind, groups...)
		}
	}
	return all
}

// Manifests returns the YAML documents of what a cluster cannot live without, the cloud's aside.
func Manifests(n *spec.Node, dnsReplicas int) []string {
	id, secret, _ := strings.Cut(n.Keys.JoinToken, ".")
	documents := []string{`apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "slipway:join"}
rules:
- {apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests], verbs: [create, get]}
`, fmt.Sprintf(`apiVersion: v1
kind: Secret
type: bootstrap.kubernetes.io/token
metadata: {name: bootstrap-token-%[1]s, namespace: kube-system}
stringData: {token-id: %[1]q, token-secret: %q, usage-bootstrap-authentication: "true", auth-extra-groups: %q}
`, id, secret, joiners)}
	for _, b := range Bindings(n) {
		documents = append(documents, Quote(b))
	}
	return append(documents, strings.NewReplacer(
		"$IMAGE", Quote(n.Mirror.Image(release.CoreDNSImage(n.Versions.CoreDNS))),
		"$REPLICAS", fmt.Sprint(dnsReplicas), "$DOMAIN", n.Network.Domain, "$ADDRESS", n.Network.DNSAddress().String(),
		// It reads the API's authority once, so each stage of a rotation starts it again.
		"$AUTHORITY", Quote(spec.Digest([]byte(n.Keys.Kubernetes.Trust + n.Keys.Kubernetes.Certificate))[:16]),
	).Replace(coreDNS))
}
