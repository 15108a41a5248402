package addons

import (
	"maps"
	"net/netip"
	"slices"

	"github.com/slipway/slipway/internal/spec"
)

func (p Pool) edge() bool { return p.Edge }

func ingress(s *IngressSettings, c Cluster) Addon {
	const image = "docker.io/library/traefik:v3.7.11"
	a := Addon{Images: []string{image}}
	// This is the last chart that defines the Gateway API. It runs the latest patch release if told that it is its own.
	traefik := Release{Name: "traefik", Namespace: "traefik", Chart: "https://traefik.github.io/charts/traefik/traefik-40.1.0.tgz", Overrides: s.Overrides}
	values := Values{
		"image.registry": Image("docker.io"), "image.repository": "library/traefik", "image.tag": Tag(image), "versionOverride": "v3.7.1",
		"global.checkNewVersion":              false,
		"providers.kubernetesGateway.enabled": true, "gateway.listeners.web.namespacePolicy.from": "All",
		"priorityClassName": "system-cluster-critical", "deployment.podAnnotations": RestartOn(c.Authority),
	}
	ranges := slices.Compact(slices.SortedFunc(slices.Values(s.AllowFrom), netip.Prefix.Compare))
	switch edges := c.poolsWith(Pool.edge); {
	case len(edges) > 0:
		traefik.Privileged = true
		maps.Copy(values, onHostPorts(tolerations(edges)))
		values["nodeSelector"] = Values{spec.EdgeRole: ""}
	case c.Balancer != nil:
		maps.Copy(values, behindBalancer(ranges, c))
	default:
		traefik.Privileged = true
		maps.Copy(values, onHostPorts(c.Anywhere()))
		if len(ranges) == 0 {
			ranges = []netip.Prefix{c.Network}
		}
		for _, source := range ranges {
			a.Flows = append(a.Flows, from(source, 80, "HTTP"), from(source, 443, "HTTPS"))
		}
	}
	traefik.Values = Nest(values)
	a.Releases = []Release{traefik}
	if traefik.Privileged {
		a.Patches = awaitDaemonSet(traefik)
	}
	if s.LetsEncrypt != nil {
		s.LetsEncrypt.addTo(&a, c)
	}
	return a
}

// awaitDaemonSet has Pulumi wait for every pod, by a patch that changes with the release.
// Helm lets one be unavailable, which on a single edge node is all.
func awaitDaemonSet(r Release) []Values {
	deployment, _ := AsValues(r.Overrides.Values["deployment"])
	for _, set := range []any{deployment["kind"], deployment["enabled"], r.Overrides.Values["nameOverride"], r.Overrides.Values["fullnameOverride"], r.Overrides.Values["namespaceOverride"]} {
		if set != nil {
			return nil // the user's values may have made it something else
		}
	}
	return []Values{Nest(Values{
		"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata.name": r.Name, "metadata.namespace": r.Namespace,
		"metadata.annotations": Values{"slipway.io/revision": Revision(r.Name)},
	})}
}

// onHostPorts keeps Traefik off the host's network, where it could reach the machine's credentials.
func onHostPorts(tolerations []Values) Values {
	return Values{
		"deployment.kind": "DaemonSet", "tolerations": tolerations, "ports.web.hostPort": 80, "ports.websecure.hostPort": 443,
		"updateStrategy.rollingUpdate": Values{"maxUnavailable": 1, "maxSurge": 0},
		"service.spec.type":            "ClusterIP",
		// The Service's address means nothing outside the cluster.
		"providers.kubernetesIngress.publishedService.enabled": false, "providers.kubernetesGateway.statusAddress.service.enabled": false,
	}
}

func behindBalancer(ranges []netip.Prefix, c Cluster) Values {
	values := Values{
		"deployment.replicas": 2, "tolerations": c.Anywhere(), "service.annotations": c.Balancer,
		"podDisruptionBudget": Values{"enabled": true, "maxUnavailable": 1},
		"topologySpreadConstraints": []Values{{
			"maxSkew": 1, "topologyKey": "kubernetes.io/hostname", "whenUnsatisfiable": "ScheduleAnyway",
			"labelSelector": Values{"matchLabels": Values{"app.kubernetes.io/name": "traefik"}},
		}},
	}
	var sources []any
	for _, source := range ranges {
		sources = append(sources, source.String())
	}
	if sources != nil {
		values["service.spec.loadBalancerSourceRanges"] = sources
	}
	return values
}

// addTo brings in cert-manager. Traefik's own client keeps its certificates in one pod, so it cannot serve two.
func (s *LetsEncryptSettings) addTo(a *Addon, c Cluster) {
	const issuer, version = "letsencrypt", "v1.21.1"
	for _, part := range []string{"controller", "webhook", "cainjector", "startupapicheck", "acmesolver"} {
		a.Images = append(a.Images, "quay.io/jetstack/cert-manager-"+part+":"+version)
	}
	values := Values{
		"imageRegistry": Image("quay.io"), "crds.enabled": true, "config.gatewayAPI.enabled": true,
		"ingressShim":                 Values{"defaultIssuerName": issuer, "defaultIssuerKind": "ClusterIssuer"},
		"startupapicheck.tolerations": c.Anywhere(),
	}
	for _, part := range []string{"", "webhook.", "cainjector."} {
		values[part+"tolerations"], values[part+"podAnnotations"] = c.Anywhere(), RestartOn(c.Authority)
	}
	a.Releases = append(a.Releases, Release{
		Name: "cert-manager", Namespace: "cert-manager", Chart: "https://charts.jetstack.io/charts/cert-manager-" + version + ".tgz",
		Values: Nest(values), Overrides: s.Overrides,
	})
	server, account := "https://acme-v02.api.letsencrypt.org/directory", issuer
	if s.Staging {
		server, account = "https://acme-staging-v02.api.letsencrypt.org/directory", issuer+"-staging"
	}
	a.Objects = append(a.Objects, Nest(Values{
		"apiVersion": "cert-manager.io/v1", "kind": "ClusterIssuer", "metadata.name": issuer,
		"spec.acme": Values{
			"server": server, "email": s.Email, "privateKeySecretRef": Values{"name": account},
			"solvers": []Values{Nest(Values{"http01.ingress": Values{
				"ingressClassName": "traefik", "serviceType": "ClusterIP", "podTemplate": Nest(Values{"spec.tolerations": c.Anywhere()}),
			}})},
		},
	}))
}
