package addons

import (
	_ "embed" // for the network policy controller
	"strings"

	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/spec"
)

// Cilium is the name of the add-on that is the pod network, which nodes need before any other.
const Cilium = "cilium"

// Plan returns Slipway's own add-ons that checked settings switch on.
func Plan(s *Settings, c Cluster) []Addon {
	var all []Addon
	for _, a := range []struct {
		name string
		on   bool
		plan func() Addon
	}{
		{Cilium, c.CNI == Cilium, func() Addon { return cilium(s.Cilium, c) }},
		{"ingress", s.Ingress != nil, func() Addon { return ingress(s.Ingress, c) }},
		{"storage", s.Storage != nil && c.Storage != nil, func() Addon { return *c.Storage }},
		{"storage", s.Storage != nil && c.Storage == nil, func() Addon { return linstor(s.Storage, c) }},
		{"dashboard", s.Dashboard != nil, func() Addon { return dashboard(s.Dashboard, c) }},
		{"metrics", s.Metrics != nil, func() Addon { return metrics(*s.Metrics, c) }},
		{"autoscaler", s.Autoscaler != nil, func() Addon { return autoscaler(*s.Autoscaler, c) }},
		{"gpu", s.GPU != nil, func() Addon { return gpu(*s.GPU, c) }},
		{"networkPolicy", s.NetworkPolicy != nil, func() Addon { return networkPolicy(c) }},
		{"serviceAccounts", c.Accounts != nil, func() Addon { return *c.Accounts }},
	} {
		if a.on {
			addon := a.plan()
			addon.Name = a.name
			all = append(all, addon)
		}
	}
	return all
}

func cilium(o *Overrides, c Cluster) Addon {
	images := []string{"quay.io/cilium/cilium:v1.20.0", "quay.io/cilium/operator-generic:v1.20.0"}
	r := Release{Name: "cilium", Namespace: System, Chart: "https://helm.cilium.io/cilium-1.20.0.tgz", Values: Nest(Values{
		"image.repository": Repository(images[0]), "operator.image.repository": Image("quay.io/cilium/operator"),
		"operator.replicas": min(2, c.ControlPlanes), "envoy.enabled": false,
		// Nodes get their ranges from Kubernetes, and Services stay with kube-proxy, which leaves host ports to portmap.
		"ipam.mode": "kubernetes", "cni.chainingMode": "portmap",
		"k8sServiceHost": "127.0.0.1", "k8sServicePort": spec.ProxyPort,
		"rollOutCiliumPods": true, "operator.rollOutPods": true,
		"podAnnotations": RestartOn(c.Authority), "operator.podAnnotations": RestartOn(c.Authority),
	})}
	if o != nil {
		r.Overrides = *o
	}
	return Addon{Releases: []Release{r}, Images: images, Flows: []firewall.Flow{
		between(firewall.UDP, 8472, "pod traffic"), between(firewall.TCP, 4240, "Cilium health checks"), between(firewall.TCP, 4244, "Hubble"),
	}}
}

// RestartOn annotates a pod that reads the cluster's CA only when it starts, given the Cluster's Authority.
func RestartOn(authority any) Values { return Values{"slipway.io/authority": authority} }

func dashboard(s *DashboardSettings, c Cluster) Addon {
	a := Addon{Images: []string{"ghcr.io/headlamp-k8s/headlamp:v0.45.0"}}
	// The chart would make its account a cluster admin.
	values := Values{
		"image.registry": Image("ghcr.io"), "clusterRoleBinding.create": false,
		"tolerations": c.Anywhere(), "podAnnotations": RestartOn(c.Authority),
	}
	if s.NodePort != 0 {
		values["service.type"], values["service.nodePort"] = "NodePort", s.NodePort
		a.Flows = []firewall.Flow{from(c.Network, s.NodePort, "dashboard")}
	}
	a.Releases = []Release{{
		Name: "headlamp", Namespace: "headlamp", Values: Nest(values), Overrides: s.Overrides,
		Chart: "https://github.com/kubernetes-sigs/headlamp/releases/download/headlamp-helm-0.45.0/headlamp-0.45.0.tgz",
	}}
	return a
}

// MetricsImage runs /metrics-server.
const MetricsImage = "registry.k8s.io/metrics-server/metrics-server:v0.8.1"

func metrics(o Overrides, c Cluster) Addon {
	return Addon{Images: []string{MetricsImage}, Releases: []Release{{
		Name: "metrics-server", Namespace: System, Overrides: o,
		Chart: "https://github.com/kubernetes-sigs/metrics-server/releases/download/metrics-server-helm-chart-3.13.1/metrics-server-3.13.1.tgz",
		Values: Nest(Values{
			"image.repository": Repository(MetricsImage), "tolerations": c.Anywhere(), "podAnnotations": RestartOn(c.Authority),
			// It verifies kubelets by default. These have the API server verify it in turn.
			"apiService.insecureSkipTLSVerify": false, "tls.type": "helm", "tls.helm.certDurationDays": 3650, "tls.clusterDomain": c.Domain,
		}),
	}}}
}

// autoscalerTags holds the release for each minor of Kubernetes. The last also serves later minors.
var autoscalerTags = []string{"1.33.6", "1.34.5", "1.35.2", "1.36.1"}

func autoscaler(o Overrides, c Cluster) Addon {
	var tag string
	for _, t := range autoscalerTags {
		if spec.Minor(t) <= spec.Minor(c.Kubernetes) {
			tag = "v" + t
		}
	}
	var groups []Values
	for _, pool := range c.poolsWith(Pool.scales) {
		groups = append(groups, Values{"name": pool.ID, "minSize": pool.Min, "maxSize": pool.Max})
	}
	const image = "registry.k8s.io/autoscaling/cluster-autoscaler"
	selector, tolerations := OnControlPlane()
	return Addon{Images: []string{image + ":" + tag}, Releases: []Release{{
		Name: "cluster-autoscaler", Namespace: System, Overrides: o,
		Chart: "https://github.com/kubernetes/autoscaler/releases/download/cluster-autoscaler-chart-9.59.0/cluster-autoscaler-9.59.0.tgz",
		Values: Merge(c.Autoscaler, Nest(Values{
			"fullnameOverride": "cluster-autoscaler", "image.repository": Image(image), "image.tag": tag, "autoscalingGroups": groups,
			// Only the host's network reaches the control plane's credentials, and two pods could not share its port.
			"hostNetwork": true, "nodeSelector": selector, "tolerations": tolerations, "updateStrategy.type": "Recreate",
			"podAnnotations": RestartOn(c.Authority),
		})),
	}}}
}

func (p Pool) scales() bool { return p.Min < p.Max }

func gpu(o Overrides, c Cluster) Addon {
	// The operator finds the nodes that have a GPU, so only its search runs on the others.
	tolerated := tolerations(append([]Pool{{Taints: []spec.Taint{{Key: "nvidia.com/gpu"}}}}, c.Pools...))
	values := Values{
		// The other way to add the runtime edits containerd's config, which the agent would put back.
		"cdi.nriPluginEnabled": true, "daemonsets.tolerations": tolerated,
		"node-feature-discovery.worker.tolerations": tolerated, "node-feature-discovery.gc.tolerations": c.Anywhere(),
		"node-feature-discovery.image.repository": Image("registry.k8s.io/nfd/node-feature-discovery"),
	}
	for repository, parts := range map[Image]string{
		"nvcr.io/nvidia":              "operator validator driver devicePlugin gfd",
		"nvcr.io/nvidia/k8s":          "toolkit dcgmExporter",
		"nvcr.io/nvidia/cloud-native": "driver.manager migManager",
	} {
		for part := range strings.FieldsSeq(parts) {
			values[part+".repository"] = repository
		}
	}
	return Addon{Releases: []Release{{
		Name: "gpu-operator", Namespace: "gpu-operator", Privileged: true, Values: Nest(values), Overrides: o,
		Chart: "https://nvidia.github.io/gpu-operator/stable/gpu-operator-v26.7.0.tgz",
	}}}
}

// NetworkPolicyImage holds /bin/netpol. Its project publishes no chart.
const NetworkPolicyImage = "registry.k8s.io/networking/kube-network-policies:v0.8.0"

//go:embed networkpolicy.yaml
var networkPolicyObjects string

func networkPolicy(c Cluster) Addon {
	return Addon{Images: []string{NetworkPolicyImage}, Objects: Objects(networkPolicyObjects, Values{
		"$IMAGE": Image(NetworkPolicyImage), "$ANNOTATIONS": RestartOn(c.Authority),
	})}
}
