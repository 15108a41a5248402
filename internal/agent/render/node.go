package render

import (
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/agent/install"
	"github.com/slipway/slipway/internal/agent/service"
	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/release"
	"github.com/slipway/slipway/internal/spec"
)

const (
	// RuntimeSocket is where containerd listens.
	RuntimeSocket = "/run/containerd/containerd.sock"
	staticPods    = "/etc/slipway/pods"
)

// Backends returns the API servers in the order in which this machine tries them:
// its own first, and otherwise in an order of its own, so that nodes spread over them.
func (m Machine) Backends() []string {
	servers := slices.Clone(m.APIServers)
	rank := func(s spec.Member) string {
		if s.Name == m.Self.Name {
			return ""
		}
		return spec.Digest([]byte(m.Self.Name + s.Name))
	}
	slices.SortFunc(servers, func(a, b spec.Member) int { return strings.Compare(rank(a), rank(b)) })
	backends := make([]string, len(servers))
	for i, s := range servers {
		backends[i] = netip.AddrPortFrom(s.Address, uint16(m.APIPort)).String()
	}
	return backends
}

// Runtime describes containerd and the proxy to the API, which is healthy only while the API is.
func (m Machine) Runtime() []service.Service {
	runc, plugins := release.Runc(m.Versions.Runc, runtime.GOARCH), release.CNIPlugins(m.Versions.CNIPlugins, runtime.GOARCH)
	containerd := release.Containerd(m.Versions.Containerd, runtime.GOARCH)
	s := newService("containerd", containerd, "unix://"+RuntimeSocket)
	s.Artifacts = append(s.Artifacts, runc, plugins)
	// Programs are found by PATH, not named in the config, so that a running pod keeps no path to an old version.
	s.option("Service", "Environment", "PATH="+install.Dir(containerd)+":"+install.Dir(runc)+":/usr/sbin:/usr/bin:/sbin:/bin")
	s.option("Service", "ExecStartPre", "-/sbin/modprobe -qa overlay br_netfilter")
	s.option("Service", "Delegate", "yes")
	s.option("Service", "KillMode", "process") // pods outlive a restart
	s.option("Service", "TasksMax", "infinity")
	s.option("Service", "OOMScoreAdjust", "-999")
	if mirror, err := url.Parse(m.Mirror.Images); err == nil && mirror.Scheme == "http" {
		s.Files["/etc/containerd/certs.d/"+mirror.Host+"/hosts.toml"] = fmt.Sprintf("server = %q\n", "http://"+mirror.Host)
	}
	config := s.file("config.toml", fmt.Sprintf(`version = 3
[plugins."io.containerd.cri.v1.images"]
  pinned_images = { sandbox = %q }
  registry = { config_path = "/etc/containerd/certs.d" }
[plugins."io.containerd.cri.v1.runtime"]
  restrict_oom_score_adj = %t
  cni = { bin_dirs = ["/opt/cni/bin", %q] }
[plugins."io.containerd.cri.v1.runtime".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"
  options = { SystemdCgroup = true }
`, m.Mirror.Image(release.PauseImage), m.Host.Container, install.Dir(plugins)))

	return []service.Service{s.flags(map[string]string{"config": config}), {
		Name: "slipway-proxy", Version: fmt.Sprintf("%.12s", m.Agent), Command: []string{spec.AgentPath, "proxy"},
		Health: fmt.Sprintf("https://127.0.0.1:%d/livez", spec.ProxyPort),
	}}
}

// Kubelets describes the kubelet and kube-proxy.
func (m Machine) Kubelets() []service.Service {
	s := m.kubernetes(KubeletService, "http://127.0.0.1:10248/healthz")
	s.option("Unit", "After", "containerd.service slipway-proxy.service")
	s.option("Service", "ExecStartPre", "/sbin/sysctl -qw net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1")
	s.option("Service", "ExecStartPre", "/usr/sbin/nft -f "+s.file("rules.nft", m.nodeRules()))
	s.Files[staticPods+"/.keep"] = "" // the kubelet is slow to notice a directory that appears later
	own := map[string]string{
		"config": s.file("config.yaml", m.kubeletConfig(s.file("ca.crt", m.Keys.Kubernetes.Trust))), "kubeconfig": s.kubeconfig(m, spec.ProxyPort, NodeCertificate),
		"hostname-override": m.Self.Name, "node-ip": m.Self.Address.String(),
	}
	if m.Cloud.Controller {
		own["cloud-provider"], own["provider-id"] = "external", m.Self.ProviderID
	}
	if len(m.Cloud.Registries) > 0 {
		own["image-credential-provider-bin-dir"] = path.Dir(spec.AgentPath)
		own["image-credential-provider-config"] = s.file("credentials.yaml", `apiVersion: kubelet.config.k8s.io/v1
kind: CredentialProviderConfig
providers:
- name: `+path.Base(spec.AgentPath)+`
  apiVersion: credentialprovider.kubelet.k8s.io/v1
  args: [credentials]
  defaultCacheDuration: 1h
  matchImages: `+Quote(m.Cloud.Registries)+"\n")
	}

	proxy := m.kubernetes(KubeProxyService, "http://127.0.0.1:10256/livez")
	proxyFlags := map[string]string{
		"kubeconfig": proxy.kubeconfig(m, spec.ProxyPort, NodeCertificate), "hostname-override": m.Self.Name,
		"proxy-mode": "nftables", "cluster-cidr": m.Network.Pods.String(), "nodeport-addresses": "primary",
		// Without it kube-proxy waits for the Node to learn the address.
		"bind-address": m.Self.Address.String(),
	}
	if m.Host.Container {
		proxyFlags["conntrack-max-per-core"], proxyFlags["oom-score-adj"] = "0", "0"
	}
	s.Epoch, proxy.Epoch = m.epoch(), m.epoch()
	return []service.Service{s.flags(own, m.Kubelet.Flags), proxy.flags(proxyFlags, m.Kubelet.ProxyFlags)}
}

func (m Machine) kubeletConfig(ca string) string {
	text := fmt.Sprintf(`apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {x509: {clientCAFile: %q}}
tlsCertFile: %[2]q
tlsPrivateKeyFile: %[2]q
cgroupDriver: systemd
failCgroupV1: false
failSwapOn: false
serializeImagePulls: false
staticPodPath: %q
resolvConf: %q
clusterDNS: [%q]
clusterDomain: %q
containerLogMaxSize: %dMi
containerLogMaxFiles: %d
registerWithTaints: %s
`, ca, NodeCertificate, staticPods, m.Host.ResolvConf, m.Network.DNSAddress(), m.Network.Domain,
		m.Kubelet.LogSizeMiB, m.Kubelet.LogFiles, Quote(m.Kubelet.Taints))
	if m.Host.Container {
		// How full the host's disk is says nothing about this node.
		return text + "imageGCHighThresholdPercent: 100\nevictionHard: {nodefs.available: 0%, imagefs.available: 0%, nodefs.inodesFree: 0%}\n"
	}
	return text + "kubeReserved: {cpu: 100m, memory: 256Mi}\n"
}

// nodeRules keep pods from the cloud's metadata, where the machine's credentials are, and give them a way out.
func (m Machine) nodeRules() string {
	rules := "chain forward { type filter hook forward priority 0; ip daddr 169.254.169.254 th dport != 53 drop; }\n"
	if m.Network.Flannel != "" {
		rules += fmt.Sprintf("chain out { type nat hook postrouting priority 110; ip saddr %[1]s ip daddr != { %[1]s, 224.0.0.0/4 } masquerade fully-random; }\n",
			m.Network.Pods)
	}
	return firewall.Table("slipway", rules)
}
