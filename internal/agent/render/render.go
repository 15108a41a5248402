// Package render turns a spec into the services and certificates of one machine. It touches nothing.
package render

import (
	"encoding/json"
	"fmt"
	"path"
	"runtime"

	"github.com/coreos/go-systemd/v22/unit"
	clientcmd "k8s.io/client-go/tools/clientcmd/api/v1"

	"github.com/slipway/slipway/internal/agent/install"
	"github.com/slipway/slipway/internal/agent/service"
	"github.com/slipway/slipway/internal/kubeconfig"
	"github.com/slipway/slipway/internal/release"
	"github.com/slipway/slipway/internal/spec"
)

// Machine is one machine under one spec.
type Machine struct {
	*spec.Node
	Self spec.Machine
	Host Host
}

// Host is what the agent finds out about the system that it runs on.
type Host struct {
	// Container says that the kernel and the disk are shared with others.
	Container bool
	// ResolvConf names the real resolvers, not a stub on loopback.
	ResolvConf string
}

// Names of services that the agent handles by name.
const (
	EtcdService       = "etcd"
	APIServerService  = "kube-apiserver"
	ControllerService = "kube-controller-manager"
	SchedulerService  = "kube-scheduler"
	KubeletService    = "kubelet"
	KubeProxyService  = "kube-proxy"
)

// ControlPlaneServices are those of a control-plane machine, etcd and the node's aside.
var ControlPlaneServices = []string{ControllerService, SchedulerService, APIServerService}

// builder collects a service's files, which lie in a directory of its own so that they change with it alone.
type builder struct{ service.Service }

func newService(name string, a release.Artifact, health string) *builder {
	return &builder{service.Service{
		Name: name, Version: a.Version, Artifacts: []release.Artifact{a}, Health: health,
		Command: []string{path.Join(install.Dir(a), name)}, Files: map[string]string{},
	}}
}

func (m Machine) kubernetes(name, health string) *builder {
	return newService(name, release.Kubernetes(name, m.Versions.Kubernetes, runtime.GOARCH), health)
}

// file adds a file and returns its path.
func (b *builder) file(name, content string) string {
	p := path.Join("/etc/slipway", b.Name, name)
	b.Files[p] = content
	return p
}

func (b *builder) option(section, name, value string) {
	b.Options = append(b.Options, unit.NewUnitOption(section, name, value))
}

func (b *builder) flags(layers ...map[string]string) service.Service {
	b.Command = append(b.Command, service.Flags(layers...)...)
	return b.Service
}

// kubeconfig adds one for an API on a loopback port, and returns its path.
func (b *builder) kubeconfig(m Machine, port int, certificate string) string {
	return b.file("kubeconfig", Quote(kubeconfig.New(m.Cluster,
		clientcmd.Cluster{Server: fmt.Sprint("https://127.0.0.1:", port), CertificateAuthorityData: []byte(m.Keys.Kubernetes.Trust)},
		clientcmd.AuthInfo{ClientCertificate: certificate, ClientKey: certificate})))
}

// Quote returns plain data as JSON, which is also how it is safely written into YAML.
func Quote(v any) string {
	data, _ := json.Marshal(v) // plain data always marshals
	return string(data)
}

// Artifacts returns all that the services need installed.
func Artifacts(services ...service.Service) []release.Artifact {
	var all []release.Artifact
	for _, s := range services {
		all = append(all, s.Artifacts...)
	}
	return all
}
