package render

import (
	"slices"
	"time"

	"github.com/slipway/slipway/internal/agent/leaf"
	"github.com/slipway/slipway/internal/spec"
)

// Where certificates lie, each with its key. The node's is apart because flannel's pod mounts its directory.
const (
	NodeCertificate       = "/etc/slipway/node/node.pem"
	AgentCertificate      = "/etc/slipway/pki/agent.pem"
	EtcdClientCertificate = "/etc/slipway/pki/etcd-client.pem"
	etcdCertificate       = "/etc/slipway/pki/etcd.pem"
	apiCertificate        = "/etc/slipway/pki/api.pem"
	kubeletsCertificate   = "/etc/slipway/pki/api-to-kubelets.pem"
	frontProxyCertificate = "/etc/slipway/pki/front-proxy.pem"
	controllerCertificate = "/etc/slipway/pki/controller-manager.pem"
	schedulerCertificate  = "/etc/slipway/pki/scheduler.pem"
)

// KubeletClient is the user as whom API servers call kubelets.
const KubeletClient = "kube-apiserver-kubelet-client"

const frontProxyClient = "front-proxy-client"

// Certificate is one that a machine holds.
type Certificate struct {
	Path string
	leaf.Request
	Issuer spec.Authority
	// Restart names the services that would be slow to take up a new one. etcd and the API server are not.
	Restart []string
}

// NodeCertificate describes the certificate of the kubelet, kube-proxy and flannel.
func (m Machine) NodeCertificate() Certificate {
	return Certificate{NodeCertificate, leaf.ForNode(m.Self, m.CertificateLifetime), m.Keys.Kubernetes, []string{KubeletService, KubeProxyService}}
}

// CoreCertificates describes those that a core machine issues to itself. endpoint is the balancer's name, if known.
func (m Machine) CoreCertificates(endpoint string) []Certificate {
	request := func(name string, hosts ...string) leaf.Request {
		return leaf.Request{Name: name, Hosts: hosts, Lifetime: time.Duration(m.CertificateLifetime)}
	}
	own := []string{m.Self.Address.String(), "127.0.0.1"}
	all := []Certificate{{Path: EtcdClientCertificate, Request: request(m.Self.Name), Issuer: m.Keys.Etcd}}
	if m.RunsEtcd() {
		all = append(all, Certificate{Path: etcdCertificate, Request: request(m.Self.Name, slices.Concat(own, m.Etcd.Names)...), Issuer: m.Keys.Etcd})
	}
	if m.ControlPlane == nil {
		return all
	}
	names := slices.Concat(own, m.ControlPlane.Names, []string{
		m.Network.APIAddress().String(), "localhost",
		"kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc." + m.Network.Domain,
	})
	if endpoint != "" {
		names = append(names, endpoint)
	}
	agent := request("slipway:agent:" + m.Self.Name)
	agent.Groups = []string{"system:masters"} // it makes the first role bindings
	ca := m.Keys.Kubernetes
	return append(all, m.NodeCertificate(),
		Certificate{Path: apiCertificate, Request: request(APIServerService, names...), Issuer: ca},
		Certificate{Path: kubeletsCertificate, Request: request(KubeletClient), Issuer: ca},
		Certificate{Path: frontProxyCertificate, Request: request(frontProxyClient), Issuer: m.Keys.FrontProxy},
		Certificate{Path: AgentCertificate, Request: agent, Issuer: ca},
		Certificate{controllerCertificate, request("system:" + ControllerService), ca, []string{ControllerService}},
		Certificate{schedulerCertificate, request("system:" + SchedulerService), ca, []string{SchedulerService}})
}
