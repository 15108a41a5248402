package stacks_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/stacks"
	"github.com/slipway/slipway/test/mock"
)

const (
	kubernetesProvider = "pulumi:providers:kubernetes"
	namespacePatch     = "kubernetes:core/v1:NamespacePatch"
)

func TestNoAddonsNeedNoKubernetesProvider(t *testing.T) {
	for _, changes := range []string{"", "addons: {}", "addons: {charts: {}}"} {
		run := build(t, &mock.Run{}, changes)
		same(t, changes, len(run.Of(kubernetesProvider, resource.ServingToken))+len(run.InKubernetes()), "0")
	}
}

func TestLocalAddons(t *testing.T) {
	build(t, &mock.Run{}, `mirror: {images: 'https://mirror.example'}, nodePools: {general: {count: 2, taints: ['only=some:NoSchedule']}},
		addons: {storage: {}, networkPolicy: {}, ingress: {}}`).ExpectInstalled(t, "local")
}

func TestAddonsComeBetweenTheAPIAndReadiness(t *testing.T) {
	run := build(t, &mock.Run{}, "cni: cilium, addons: {metrics: {}, charts: {a: {chart: ./a, after: [b]}, b: {chart: ./b}}}")
	follows := func(kind, name string, others ...string) {
		t.Helper()
		for _, other := range others {
			if !run.One(t, kind, name).Follows(other) {
				t.Errorf("%s does not follow %s", name, other)
			}
		}
	}
	follows(resource.ServingToken, "addons-api", "control-plane-0")
	follows(kubernetesProvider, "addons", "addons-api")
	follows(mock.Release, "addons-cilium", "addons-api")
	follows(resource.ServingToken, "addons-nodes", "addons-cilium", "pool-general")
	follows(mock.Release, "addons-metrics-server", "addons-nodes")
	follows(mock.Release, "addons-chart-a", "addons-metrics-server", "addons-chart-b")
	follows(resource.ReadyToken, "ready", "addons-chart-a", "addons-cilium")
	run.One(t, resource.ServingToken, "addons-api").Expect(t, "apiOnly", "true", "pools", "map[]")
	same(t, "nodes must become ready", run.Published(t, "pool-general").Network.Managed(), "true")

	provider := run.One(t, kubernetesProvider, "addons")
	provider.Expect(t, "clusterIdentifier", "dev")
	if !provider.Inputs["kubeconfig"].IsSecret() || !run.One(t, resource.ServingToken, "addons-api").Inputs["admin"].IsSecret() {
		t.Error("the admin's key is not secret")
	}
	if !strings.Contains(string(read(t, "../go.mod")), "pulumi-kubernetes/sdk/v4 v"+provider.Version) || provider.Version == "" {
		t.Errorf("the plugin, %s, is not of the SDK's version", provider.Version)
	}
	for _, made := range run.InKubernetes() {
		if !strings.HasSuffix(made.DeletedWith, "::cluster-guard") {
			t.Errorf("%s would need the API in a destroy", made.Name)
		}
	}
}

func TestYourOwnPodNetworkComesFirst(t *testing.T) {
	run := build(t, &mock.Run{}, "cni: none, addons: {metrics: {}, charts: {calico: {chart: ./calico, podNetwork: true}}}")
	same(t, "the nodes follow it", run.One(t, resource.ServingToken, "addons-nodes").Follows("addons-chart-calico"), "true")
}

func TestAnAddonBringsItsFlowsAndExemptionOnlyWhileOn(t *testing.T) {
	brought := func(changes string) (all []string) {
		run := build(t, &mock.Run{}, changes)
		table, err := resource.Convert[resource.LocalFirewall](run.Of(resource.LocalFirewallToken)[0].Inputs.Mappable())
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range table.Flows {
			all = append(all, fmt.Sprint(strings.TrimSuffix(f.Range.String(), "invalid Prefix"), f.From, ">", f.To, ":", f.Protocol, f.FirstPort))
		}
		for _, patch := range run.Of(namespacePatch) {
			all = append(all, patch.Get("metadata.name"))
		}
		return all
	}
	base := brought("")
	for changes, want := range map[string]string{
		"addons: {metrics: {}, dashboard: {}, networkPolicy: {}, charts: {a: {chart: ./a}}}": "[]",
		"addons: {dashboard: {nodePort: 30100}}":                                             "[10.0.0.0/16>nodes:tcp30100]",
		"addons: {ingress: {}}":                                                              "[10.0.0.0/16>nodes:tcp80 10.0.0.0/16>nodes:tcp443 traefik]",
		"addons: {ingress: {allowFrom: [10.1.0.0/16, 10.1.0.0/16]}}":                         "[10.1.0.0/16>nodes:tcp80 10.1.0.0/16>nodes:tcp443 traefik]",
		"addons: {ingress: {}}, nodePools: {e: {count: 1, edge: true}}":                      "[0.0.0.0/0>edge:tcp80 0.0.0.0/0>edge:tcp443 traefik]",
		"addons: {storage: {}}":                                                              "[local-path]",
		"cni: cilium":                                                                        "[nodes>nodes:tcp4240 nodes>nodes:tcp4244]",
		"addons: {charts: {a: {chart: ./a, namespace: ci, privileged: true}, b: {chart: ./b, namespace: ci, privileged: true}}}": "[ci]",
	} {
		same(t, changes, slices.DeleteFunc(brought(changes), func(item string) bool { return slices.Contains(base, item) }), want)
	}
}

func TestValuesAreMergedOverOurs(t *testing.T) {
	for _, values := range []string{
		`{image: {tag: v9}, tls: {type: mine}, args: ['--a=$(B) {{ c }}'], podLabels: {a.b/c: '010'}, replicas: 2, resources: null}`,
		`"image: {tag: v9}\r\ntls:\r\n  type: mine\r\nargs: ['--a=$(B) {{ c }}']\r\npodLabels: {a.b/c: '010'}\r\nreplicas: 2\r\nresources: null\r\n"`,
	} {
		release := build(t, &mock.Run{}, "addons: {Metrics: {values: "+values+"}}").One(t, mock.Release, "addons-metrics-server")
		release.Expect(t, "values.image", "map[repository:registry.k8s.io/metrics-server/metrics-server tag:v9]", "values.tls.type", "mine",
			"values.tls.clusterDomain", "cluster.local", "values.args", "[--a=$(B) {{ c }}]", "values.podLabels", "map[a.b/c:010]", "values.replicas", "2")
		same(t, "what is taken away", release.Inputs["valueYamlFiles"].ArrayValue()[0].AssetValue().Text, `{"resources":null}`)
	}
}

func TestSecretValuesStaySecret(t *testing.T) {
	run := &mock.Run{}
	values := config(t, "addons: {dashboard: {}, charts: {a: {chart: a, version: '1', repository: 'https://a.example', username: me, password: hunter2, values: {key: hunter2}}}}")
	err := pulumi.RunErr(func(ctx *pulumi.Context) error {
		plan, err := stacks.Load(ctx)
		if err == nil {
			_, err = stacks.Build(ctx, plan)
		}
		return err
	}, pulumi.WithMocks("slipway", "dev", run), func(info *pulumi.RunInfo) { info.Config, info.ConfigSecretKeys = values, []string{"slipway:addons"} })
	same(t, "the error", err, "<nil>")
	own := run.One(t, mock.Release, "addons-chart-a").Inputs
	same(t, "secret", []bool{own["values"].IsSecret(), own["repositoryOpts"].ContainsSecrets(), run.One(t, mock.Release, "addons-headlamp").Inputs.ContainsSecrets()},
		"[true true false]")
}

func TestChartsComeFromTheMirror(t *testing.T) {
	run := build(t, &mock.Run{}, "mirror: {files: 'https://files.example/x/', images: 'https://images.example/y/'}, addons: {ingress: {}, storage: {}, metrics: {chart: ./mine}}")
	run.One(t, mock.Release, "addons-traefik").Expect(t,
		"chart", "https://files.example/x/traefik.github.io/charts/traefik/traefik-40.1.0.tgz", "values.image.registry", "images.example/y/docker.io")
	run.One(t, mock.Release, "addons-local-path").Expect(t, "chart", "oci://images.example/y/ghcr.io/rancher/local-path-provisioner/charts/local-path-provisioner:0.0.37")
	run.One(t, mock.Release, "addons-metrics-server").Expect(t, "chart", "./mine")
}

func TestBadAddons(t *testing.T) {
	for changes, want := range map[string]string{
		"addons: {ingres: {}}":                                               "addons.ingres is not a known key: the nearest is slipway:addons.ingress",
		"addons: {metrics: false}":                                           "addons.metrics is false: write {} for the defaults",
		"addons: {networkPolicy: {values: {}}}":                              "addons.networkPolicy.values is not a known key",
		"addons: {metrics: {values: [hunter2]}}":                             "addons.metrics.values cannot be read: it takes keys and values",
		"addons: {metrics: {values: 'a: [hunter2'}}":                         "addons.metrics.values cannot be read (",
		"addons: {autoscaler: {}}":                                           "addons.autoscaler is set: cloud local cannot honour it",
		"addons: {gpu: {}}":                                                  "addons.gpu is set: cloud local gives machines no GPU",
		"addons: {serviceAccounts: {a/b: {policy: {a: hunter2}}}}":           "addons.serviceAccounts is set: cloud local cannot honour it",
		"addons: {cilium: {}}":                                               "addons.cilium is set: it needs slipway:cni: cilium",
		"addons: {networkPolicy: {}}, cni: cilium":                           "addons.networkPolicy is set: it applies to flannel",
		"addons: {storage: {replicas: 2}}":                                   "addons.storage.replicas is 2: it applies to LINSTOR",
		"addons: {dashboard: {nodePort: 80}}":                                "addons.dashboard.nodePort is 80: use 30000 to 32767",
		"addons: {dashboard: {}}, network: {airgapped: true}":                "mirror.images is missing: air-gapped machines need it",
		"addons: {ingress: {letsEncrypt: {}}}":                               "addons.ingress.letsEncrypt.email is missing",
		"addons: {ingress: {letsEncrypt: {email: 'Me <a@b.example>'}}}":      "use one plain address",
		"addons: {charts: {A: {chart: ./a}}}":                                "addons.charts.A is not a usable name",
		"addons: {charts: {a: {}}}":                                          "addons.charts.a.chart is missing",
		"addons: {charts: {a: {chart: stable/a}}}":                           "addons.charts.a.repository is missing",
		"addons: {charts: {a: {chart: 'oci://r.example:5000/a'}}}":           "addons.charts.a.version is missing",
		"addons: {charts: {a: {chart: a, repository: 'https://r.example'}}}": "addons.charts.a.version is missing",
		"addons: {charts: {a: {chart: 'oci://r.example/a', version: 1.10}}}": "addons.charts.a.version is 1.1: YAML read that as a number",
		"addons: {charts: {a: {chart: ./a, version: '1'}}}":                  "a path or an archive has one version",
		"addons: {charts: {a: {chart: ./a, namespace: My_App}}}":             "addons.charts.a.namespace is My_App",
		"addons: {charts: {a: {chart: ./a, after: [b]}}}":                    "addons.charts.a.after[0] is b: slipway:addons.charts has no such key",
		"addons: {charts: {a: {chart: ./a, after: [a]}}}":                    "that makes a circle",
		"addons: {charts: {a: {chart: ./a, podNetwork: true}}}":              "it needs slipway:cni: none",
		"addons: {charts: {a: {chart: ./a, password: hunter2}}}":             "addons.charts.a has part of a login",
		"addons: {ingress: {}, charts: {traefik: {chart: ./a}}}":             "the add-on ingress has a release of that name",
		"network: {publicMachines: true}":                                    "cloud local has no public addresses",

		"addons: {charts: {a: {chart: a, version: '1', repository: 'https://me:hunter2@r.example'}}}": "addons.charts.a.repository holds a login",
		"addons: {ingress: {allowFrom: [10.0.0.0/8]}}, nodePools: {e: {count: 1, edge: true}}":        "an edge pool's ports are open to the world",
	} {
		run := &mock.Run{}
		message := fmt.Sprint(run.Try("dev", config(t, changes)))
		if !strings.Contains(message, want) || strings.Count(message, "\nslipway:") != 1 || strings.Contains(message, "hunter2") || len(run.Resources) > 0 {
			t.Errorf("%s:\ngot  %s\nwant only %s", changes, message, want)
		}
	}
}
