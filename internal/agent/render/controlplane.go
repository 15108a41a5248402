package render

import (
	_ "embed" // for the policies
	"fmt"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/agent/service"
	"github.com/slipway/slipway/internal/spec"
)

var (
	//go:embed audit.yaml
	auditPolicy string
	//go:embed admission.yaml
	admission string
)

// OIDCPrefix starts the names of users and groups that log in by OIDC, so that none can pass for Kubernetes' own.
const OIDCPrefix = "oidc:"

// KeyName names an encryption key in etcd's values and in the store.
func KeyName(key string) string { return spec.Digest([]byte(key))[:12] }

// APIServer describes the API server. backupKeys are all the encryption keys in the store.
func (m Machine) APIServer(backupKeys []string) service.Service {
	s := m.kubernetes(APIServerService, fmt.Sprintf("https://127.0.0.1:%d/readyz", m.APIPort))
	s.option("Service", "OOMScoreAdjust", "-998")
	var etcd []string
	for _, member := range m.Etcd.Members {
		// With its own member only, it feels no other machine's failure, and it steps aside for that member's restart.
		if !m.RunsEtcd() || member.Name == m.Self.Name {
			etcd = append(etcd, member.URL(spec.EtcdClientPort))
		}
	}
	if m.RunsEtcd() {
		s.option("Unit", "After", "etcd.service")
		s.option("Unit", "PartOf", "etcd.service")
	}
	ca, accounts := s.file("ca.crt", m.Keys.Kubernetes.Trust), s.file("service-account.key", m.Keys.ServiceAccount)
	api := s.flags(m.issuerFlags(), map[string]string{
		"advertise-address": m.Self.Address.String(), "secure-port": fmt.Sprint(m.APIPort),
		"tls-cert-file": apiCertificate, "tls-private-key-file": apiCertificate, "client-ca-file": ca,
		"service-cluster-ip-range": m.Network.Services.String(), "allow-privileged": "true", "profiling": "false",

		"etcd-servers": strings.Join(etcd, ","), "etcd-cafile": s.file("etcd-ca.crt", m.Keys.Etcd.Trust),
		"etcd-certfile": EtcdClientCertificate, "etcd-keyfile": EtcdClientCertificate,
		"encryption-provider-config": s.file("encryption.yaml", m.encryption(backupKeys)),

		"authentication-config": s.file("authentication.yaml", m.authentication()), "enable-bootstrap-token-auth": "true",
		"authorization-mode": "Node,RBAC", "admission-control-config-file": s.file("admission.yaml", admission),
		"service-account-key-file": accounts, "service-account-signing-key-file": accounts,

		"kubelet-certificate-authority": ca, "kubelet-preferred-address-types": "InternalIP",
		"kubelet-client-certificate": kubeletsCertificate, "kubelet-client-key": kubeletsCertificate,

		"requestheader-client-ca-file": s.file("front-proxy-ca.crt", m.Keys.FrontProxy.Trust), "requestheader-allowed-names": frontProxyClient,
		"requestheader-username-headers": "X-Remote-User", "requestheader-group-headers": "X-Remote-Group",
		"requestheader-extra-headers-prefix": "X-Remote-Extra-",
		"proxy-client-cert-file":             frontProxyCertificate, "proxy-client-key-file": frontProxyCertificate,

		"audit-policy-file": s.file("audit.yaml", auditPolicy), "audit-log-path": "/var/log/kubernetes/audit.log",
		"audit-log-maxsize": "100", "audit-log-maxbackup": "10", "audit-log-maxage": "30",

		"shutdown-delay-duration": m.ControlPlane.ShutdownDelay.String(), "shutdown-send-retry-after": "true",
		"shutdown-watch-termination-grace-period": "1s",
	}, m.ControlPlane.APIServerFlags, map[string]string{
		// A user who adds a plugin does not mean to lose this one.
		"enable-admission-plugins": strings.TrimSuffix("NodeRestriction,"+m.ControlPlane.APIServerFlags["enable-admission-plugins"], ","),
	})
	// The flag is repeated for each issuer, and the first names new tokens.
	for _, issuer := range m.issuers()[1:] {
		api.Command = append(api.Command, "--service-account-issuer="+issuer)
	}
	return api
}

func (m Machine) ownIssuer() string { return "https://kubernetes.default.svc." + m.Network.Domain }

func (m Machine) issuers() []string {
	switch {
	case m.Cloud.Issuer == "" || m.ControlPlane.APIServerFlags["service-account-issuer"] != "":
		return []string{m.ownIssuer()}
	case m.Cloud.Issuing:
		return []string{m.Cloud.Issuer, m.ownIssuer()}
	}
	return []string{m.ownIssuer(), m.Cloud.Issuer}
}

func (m Machine) issuerFlags() map[string]string {
	flags := map[string]string{"service-account-issuer": m.issuers()[0]}
	if len(m.issuers()) > 1 {
		flags["api-audiences"] = m.ownIssuer() // it would follow the first issuer
	}
	return flags
}

func (m Machine) encryption(backupKeys []string) string {
	type key struct {
		Name   string `json:"name"`
		Secret string `json:"secret"`
	}
	keys := []key{{KeyName(m.Keys.Encryption), m.Keys.Encryption}} // the first one writes
	for _, old := range backupKeys {
		if k := (key{KeyName(old), old}); !slices.Contains(keys, k) {
			keys = append(keys, k)
		}
	}
	return `apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources:
- resources: [secrets]
  providers:
  - secretbox:
      keys: ` + Quote(keys) + "\n"
}

func (m Machine) authentication() string {
	version := "v1"
	if spec.Minor(m.Versions.Kubernetes) < spec.Minor("1.34") {
		version = "v1beta1"
	}
	text := `apiVersion: apiserver.config.k8s.io/` + version + `
kind: AuthenticationConfiguration
anonymous:
  enabled: true
  conditions: [{path: /livez}, {path: /readyz}, {path: /healthz}]
`
	if o := m.ControlPlane.OIDC; o != nil {
		text += fmt.Sprintf(`jwt:
- issuer: {url: %s, audiences: [%s], certificateAuthority: %s}
  claimMappings:
    username: {claim: %s, prefix: %[6]q}
    groups: {claim: %[5]s, prefix: %[6]q}
`, Quote(o.IssuerURL), Quote(o.ClientID), Quote(o.CA), Quote(o.UsernameClaim), Quote(o.GroupsClaim), OIDCPrefix)
	}
	return text
}

// Controllers describes the controller manager and the scheduler. They use their own machine's API
// server, which is never older than they are.
func (m Machine) Controllers() []service.Service {
	common := func(s *builder, certificate string) map[string]string {
		config := s.kubeconfig(m, m.APIPort, certificate)
		return map[string]string{
			"kubeconfig": config, "authentication-kubeconfig": config, "authorization-kubeconfig": config,
			"bind-address": "127.0.0.1", "profiling": "false", "leader-elect-retry-period": "1s",
		}
	}
	manager := m.kubernetes(ControllerService, "https://127.0.0.1:10257/healthz")
	own := map[string]string{
		"cluster-name": m.Cluster, "allocate-node-cidrs": "true", "cluster-cidr": m.Network.Pods.String(),
		"service-cluster-ip-range": m.Network.Services.String(), "use-service-account-credentials": "true",
		"service-account-private-key-file": manager.file("service-account.key", m.Keys.ServiceAccount),
		"root-ca-file":                     manager.file("ca.crt", m.Keys.Kubernetes.Trust),
		"cluster-signing-cert-file":        manager.file("signer.crt", m.Keys.Kubernetes.Certificate),
		"cluster-signing-key-file":         manager.file("signer.key", m.Keys.Kubernetes.Key),
		// The default of 20 a second paces the start of its own controllers.
		"kube-api-qps": "100", "kube-api-burst": "200",
	}
	if m.Cloud.Controller {
		own["cloud-provider"] = "external"
	}
	scheduler := m.kubernetes(SchedulerService, "https://127.0.0.1:10259/livez")
	return []service.Service{
		manager.flags(common(manager, controllerCertificate), own, m.ControlPlane.ControllerManagerFlags),
		scheduler.flags(common(scheduler, schedulerCertificate), m.ControlPlane.SchedulerFlags),
	}
}
