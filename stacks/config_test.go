package stacks_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/stacks"
	"github.com/slipway/slipway/test/authority"
	"github.com/slipway/slipway/test/mock"
)

// config returns the dev stack's config with changes. It is in the environment too, as under the engine.
func config(t *testing.T, changes string) map[string]string {
	values := mock.Config(t, read(t, "../Pulumi.dev.yaml"), changes)
	text, _ := json.Marshal(values)
	t.Setenv(pulumi.EnvConfig, string(text))
	return values
}

func TestBadConfig(t *testing.T) {
	var manyPools []string
	for i := range 101 {
		manyPools = append(manyPools, fmt.Sprintf("p%d: {count: 1}", i))
	}
	ca, other := authority.New(t, "one"), authority.New(t, "other")
	for changes, want := range map[string]string{
		// Keys.
		"controlPlain: {count: 3}":            "slipway:controlPlain is not a known key: the nearest is slipway:controlPlane",
		"nodePools: {a: {count: 1, sise: x}}": "slipway:nodePools.a.sise is not a known key: the nearest is slipway:nodePools.a.size",
		"etcd.count: 3":                       "slipway:etcd.count is not a known key: nest its parts instead of joining them with a dot",
		"'slipwya:etcd': {count: 3}":          "slipway:etcd is written slipwya:etcd: the namespace is slipway",
		"controlPlane: {count: 3, Count: 1}":  "slipway:controlPlane.count is given twice: keep one",
		"cloud: azure":                        "slipway:cloud is azure: use one of",
		"cloud: ''":                           "slipway:cloud is empty: give it a value or leave the key out",

		// Forms.
		"controlPlane: 3":                              "slipway:controlPlane is 3: it takes keys and values (count, size,",
		"controlPlane: {count: three}":                 "slipway:controlPlane.count is three: use a whole number, in digits alone",
		"controlPlane: {count: 2.5}":                   "slipway:controlPlane.count is 2.5: use a whole number",
		"controlPlane: {count: [3]}":                   "slipway:controlPlane.count is [3]: it takes a single value",
		"controlPlane: {count: null}":                  "slipway:controlPlane.count is empty",
		"api: {port: 0}":                               "slipway:api.port is 0: it must be above zero",
		"protect: maybe":                               "slipway:protect is maybe: use true or false",
		"cni: calico":                                  "slipway:cni is calico: use one of flannel, cilium, none",
		"name: My Cluster":                             `slipway:name is "My Cluster": use at most 24 lower-case letters`,
		"etcd: {snapshots: {every: 6}}":                "slipway:etcd.snapshots.every is 6: use a length of time with its unit",
		"kubernetes: {version: 1.30}":                  "slipway:kubernetes.version is 1.3: that is a number, and a version is text with three parts",
		"kubernetes: {version: '1.34'}":                `slipway:kubernetes.version is 1.34: a version has three numbers, such as "1.34.3"`,
		"kubernetes: {version: 1.29.1}":                "slipway:kubernetes.version is 1.29.1: this Slipway runs 1.33 to 1.37",
		"versions: {etcd: 3.5.21}":                     "slipway:versions.etcd is 3.5.21: this Slipway runs 3.6",
		"kubernetes: {flags: {kubelet: {a: 1.10}}}":    "slipway:kubernetes.flags.kubelet.a is 1.1: YAML read that as a number",
		"nodePools: {a: {count: 1, labels: {v: 1.0}}}": "slipway:nodePools.a.labels.v is 1: YAML read that as a number",
		"nodePools: {a: {count: 1, labels: {d: '2027-01-02 00:00:00 +0000 UTC'}}}": "YAML read that as a time",

		// Counts and limits.
		"etcd: {count: 4}":                                   "slipway:etcd.count is 4: an even count survives no more failures than 3; use 1, 3, 5 or 7",
		"controlPlane: {count: 2}":                           "slipway:controlPlane.count is 2: an even count survives no more failures than 1",
		"controlPlane: {count: 0}":                           "slipway:controlPlane.count is 0: use 1 to 9",
		"controlPlane: {count: 9}":                           "slipway:controlPlane.count is 9: etcd runs on them and has at most 7 members",
		"etcd: {count: 9}":                                   "slipway:etcd.count is 9: use 1 to 7",
		"etcd: {count: 3}, controlPlane: {count: 10}":        "slipway:controlPlane.count is 10: use 1 to 9",
		"etcd: {size: large}":                                "slipway:etcd.count is missing: without it etcd has no machines of its own",
		"nodePools: {a: {}}":                                 "slipway:nodePools.a.count is missing",
		"nodePools: {a: {count: -1}}":                        "slipway:nodePools.a.count is -1: use 0 to 5000",
		"nodePools: {a: {count: 3000}, b: {count: 1998}}":    "slipway:nodePools makes for up to 5001 nodes with the control plane: the limit is 5000",
		"nodePools: {" + strings.Join(manyPools, ", ") + "}": "slipway:nodePools has 101 pools: the limit is 100",

		// Ranges.
		"network: {podCidr: 10.0.0.0/16}":                            "slipway:network.cidr is 10.0.0.0/16: it overlaps slipway:network.podCidr, which is 10.0.0.0/16",
		"network: {cidr: 10.96.0.0/20}":                              "slipway:network.cidr is 10.96.0.0/20: it overlaps slipway:network.serviceCidr, which is 10.96.0.0/16",
		"network: {serviceCidr: 10.130.0.0/24}":                      "slipway:network.podCidr is 10.128.0.0/11: it overlaps slipway:network.serviceCidr, which is 10.130.0.0/24",
		"network: {podCidr: 10.200.0.0/22}":                          "slipway:network.podCidr is 10.200.0.0/22: that is too small: each node takes a /24, so it has room for 4 nodes, and there may be 5",
		"network: {serviceCidr: 10.96.0.0/29}":                       "slipway:network.serviceCidr is 10.96.0.0/29: that is too small",
		"network: {cidr: 10.0.0.0/28}":                               "slipway:network.cidr is 10.0.0.0/28: that is too small",
		"network: {cidr: 10.0.0.0/24}, nodePools: {a: {count: 200}}": "slipway:network.cidr is 10.0.0.0/24: that is too small: it has room for 123 machines in pools, and they may have 200",
		"network: {cidr: 10.0.0.5/16}":                               "slipway:network.cidr is 10.0.0.5/16: that is an address inside a range; write 10.0.0.0/16",
		"network: {cidr: 10.0.0.0}":                                  "slipway:network.cidr is 10.0.0.0: use an address range",
		"network: {cidr: 'fd00::/64'}":                               "slipway:network.cidr is fd00::/64: only IPv4 is supported",
		"network: {cidr: 127.0.0.0/16}":                              "it overlaps 127.0.0.0/8",
		"controlPlane: {firstAddress: 10.1.0.10}":                    "slipway:controlPlane.firstAddress is 10.1.0.10: use an address in 10.0.0.0/17, from 10.0.0.4 on",
		"etcd: {count: 3, firstAddress: 10.0.0.12}":                  "slipway:etcd.firstAddress is 10.0.0.12: etcd-0 and control-plane-2 would both be at 10.0.0.12",

		// What the cloud cannot honour.
		"network: {zones: [a, b]}":               "slipway:network.zones is [a b]: cloud local cannot honour it",
		"nodePools: {a: {count: 1, spot: true}}": "slipway:nodePools.a.spot is true: cloud local cannot honour it",
		"controlPlane: {diskGiB: 50}":            "slipway:controlPlane.diskGiB is 50: cloud local cannot honour it",
		"ssh: {allowFrom: [10.0.0.0/8]}":         "slipway:ssh is set: cloud local cannot honour it",
		"controlPlane: {size: m7i.large}":        "slipway:controlPlane.size is m7i.large: cloud local has small, medium and large",
		"kubernetes: {version: 1.35.4}":          "slipway:kubernetes.version is 1.35.4: cloud local has 1.33.4, 1.34.0, 1.34.3",

		// The rest.
		"nodePools: {General: {count: 1}}":                                              "slipway:nodePools.General is not a usable name",
		"nodePools: {etcd: {count: 1}}":                                                 "slipway:nodePools.etcd is not a usable name: Slipway's own machines have it",
		"nodePools: {a: {count: 1, taints: [gpu]}}":                                     "slipway:nodePools.a.taints[0] is gpu: write key=value:Effect",
		"nodePools: {a: {count: 1, labels: {team: data science}}}":                      `slipway:nodePools.a.labels.team is "data science": a valid label`,
		"kubernetes: {flags: {apiServer: {secure-port: 443}}}":                          "slipway:kubernetes.flags.apiServer.secure-port is 443: Slipway sets this flag and relies on it",
		"api: {port: 2379}":                                                             "slipway:api.port is 2379: control-plane machines use that port",
		"api: {oidc: {issuerUrl: 'http://a.example', clientId: k}}":                     "slipway:api.oidc.issuerUrl is http://a.example: use an https:// URL",
		"cni: none, network: {mtu: 1400}":                                               "slipway:network.mtu is 1400: it applies to flannel, and slipway:cni is none",
		"pki: {rotation: prepare}":                                                      "slipway:pki.rotation is prepare: raise slipway:pki.generation to 2",
		"etcd: {restoreFrom: latest}":                                                   "slipway:etcd.restoreFrom is latest: name one snapshot",
		"mirror: {files: 'https://me:hunter2@a.example'}":                               "slipway:mirror.files holds a login",
		fmt.Sprintf("pki: {ca: {certificate: %q, key: %q}}", ca.Certificate, other.Key): "slipway:pki.ca is not a certificate with its key",
		fmt.Sprintf("pki: {ca: %q}", other.Key):                                         "slipway:pki.ca is secret: it takes keys and values",
	} {
		run := &mock.Run{}
		message := fmt.Sprint(run.Try("dev", config(t, changes)))
		if !strings.Contains(message, want) || strings.Count(message, "\nslipway:") != 1 {
			t.Errorf("%.80s:\ngot  %s\nwant only %s", changes, message, want)
		}
		if strings.Contains(message, "PRIVATE KEY") || strings.Contains(message, "hunter2") {
			t.Errorf("%.80s: the message gives a secret away", changes)
		}
		if len(run.Resources) > 0 {
			t.Errorf("%.80s: resources were registered", changes)
		}
	}
}

func TestAllProblemsComeAtOnce(t *testing.T) {
	err := new(mock.Run).Try("dev", config(t, "etcd: {count: 4, sise: small}, network: {podCidr: 10.0.0.0/8}, kubernetes: {version: 1.30}, tags: {a: b}"))
	for _, want := range []string{"etcd.count is 4", "etcd.sise is not", "overlaps slipway:network.podCidr", "overlaps slipway:network.serviceCidr", "version is 1.3", "slipway:tags is"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q in %v", want, err)
		}
	}
}

func load(t *testing.T, changes string) (s *components.Settings) {
	t.Helper()
	config(t, changes)
	err := pulumi.RunErr(func(ctx *pulumi.Context) error {
		plan, err := stacks.Load(ctx)
		if err == nil {
			s = plan.Settings
		}
		return err
	}, pulumi.WithMocks("slipway", "dev", &mock.Run{}))
	if err != nil {
		t.Fatalf("%s: %v", changes, err)
	}
	return s
}

func TestConfigAsPeopleTypeIt(t *testing.T) {
	for typed, clean := range map[string]string{
		"cloud: ' Local '":                                            "",
		"controlPlane: {Count: '5', SIZE: ' Large'}":                  "controlPlane: {count: 5, size: large}",
		"kubernetes: {version: 'V1.33.4 '}":                           "kubernetes: {version: 1.33.4}",
		"protect: 'Yes', cni: None":                                   "protect: true, cni: none",
		"network: {podcidr: ' 10.200.0.0/16', domain: Example.Test.}": "network: {podCidr: 10.200.0.0/16, domain: example.test}",
		"api: {names: K8s.example.com}":                               "api: {names: [k8s.example.com]}",
		"kubernetes: {flags: {kubelet: {--Max-Pods: 200}}}":           "kubernetes: {flags: {kubelet: {max-pods: '200'}}}",
		"etcd: {snapshots: {every: 1H 30m}}":                          "etcd: {snapshots: {every: 90m}}",
		"etcd: null":                                                  "",
		"'aws:region': eu-west-1":                                     "",
	} {
		if got, want := load(t, typed), load(t, clean); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\ngot  %+v\nwant %+v", typed, got, want)
		}
	}
}

func TestLimitsAreReachable(t *testing.T) {
	pools := []string{"big: {count: 4892}"}
	for i := range 99 {
		pools = append(pools, fmt.Sprintf("p%d: {count: 1}", i))
	}
	if s := load(t, "etcd: {count: 7}, controlPlane: {count: 9}, nodePools: {"+strings.Join(pools, ", ")+"}"); len(s.NodePools) != components.MaxPools {
		t.Errorf("there are %d pools", len(s.NodePools))
	}
}
