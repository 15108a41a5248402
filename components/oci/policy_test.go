package oci_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/components/oci/sdk"
	"github.com/slipway/slipway/internal/cloud/oci/ocitest"
)

func (y tenancy) bucket() string { return y.Of(bucket)[0].Get("name") }

// allowed evaluates every policy for the dynamic groups that a machine's tags put it in.
func (y tenancy) allowed(machine string, access ocitest.Access) bool {
	var groups, statements []string
	tag := `definedTags["` + y.bucket() + `.group"]`
	for _, m := range y.Of(instance, configuration) {
		for _, group := range y.Of(dynamicGroup) {
			if m.Name == machine && ocitest.Holds(group.Get("matchingRule"), map[string]string{
				"instance.compartment.id": m.Get("compartmentId"), "tag." + y.bucket() + ".group.value": m.Get(tag) + m.Get(launch+tag),
			}) {
				groups = append(groups, group.Name)
			}
		}
	}
	for _, p := range y.Of(policy) {
		for _, statement := range p.Inputs["statements"].ArrayValue() {
			statements = append(statements, statement.StringValue())
		}
	}
	return ocitest.Allowed(statements, groups, access)
}

func TestRightsInTheStore(t *testing.T) {
	y := run(t, "oci-private", "")
	for _, line := range []string{
		"+ pool-general READ agent/linux-amd64", "+ pool-general READ specs/pools/general/spec.json", "+ pool-general OVERWRITE status/pools/general/i/status.json",
		"+ pool-general CREATE status/pools/general/i/status.json", "+ pool-general READ retire/a/b",
		"- pool-general READ specs/core/control-plane/spec.json", "- pool-general READ specs/core/etcd/spec.json", "- pool-general READ specs/pools/gpu/spec.json",
		"- pool-general READ backups/snapshots/a.db", "- pool-general CREATE status/core/etcd/i/status.json", "- pool-general CREATE status/pools/gpu/i/status.json",
		"- pool-general OVERWRITE agent/linux-amd64", "- pool-general CREATE foundings/first", "- pool-general DELETE status/pools/general/i/status.json",
		"+ etcd-0 READ specs/core/etcd/spec.json", "+ etcd-0 CREATE foundings/first", "+ etcd-0 CREATE backups/snapshots/a.db", "+ etcd-0 READ status/core/control-plane/i",
		"- etcd-0 READ specs/core/control-plane/spec.json", "- etcd-0 READ backups/keys/a", "- etcd-0 OVERWRITE foundings/first", "- etcd-0 OVERWRITE backups/snapshots/a.db",
		"+ control-plane-0 READ specs/pools/gpu/spec.json", "+ control-plane-0 CREATE backups/keys/a",
		"- control-plane-0 OVERWRITE specs/core/control-plane/spec.json", "- control-plane-0 CREATE specs/pools/new/spec.json", "- control-plane-0 DELETE backups/snapshots/a.db",
	} {
		words := strings.Fields(line)
		if got := y.allowed(words[1], ocitest.Object("OBJECT_"+words[2], y.bucket(), words[3])); got != (words[0] == "+") {
			t.Errorf("%s is allowed: %v", line, got)
		}
		if y.allowed(words[1], ocitest.Object("OBJECT_"+words[2], "another", words[3])) {
			t.Errorf("%s is allowed in another bucket", line)
		}
	}
}

func TestRightsComeWithWhatNeedsThem(t *testing.T) {
	const vcn = "oci: {" + ids + ", vcn: {id: ocid1.vcn.oc1.phx.example, subnet: ocid1.subnet.oc1.phx.a, fixedSubnet: ocid1.subnet.oc1.phx.fixed}}, api: {}"
	const scaling = "nodePools: {general: {min: 1, max: 3}}, oci: {" + ids + ", groups: {general: {volumeGiB: 50}}}, "
	// Each line has a verb, a type of resource, a permission, and the group tag of the resource if it has one.
	const attachEtcd, attachClaim = " use volumes VOLUME_WRITE", " use volumes VOLUME_WRITE kubernetes.volumes"
	for changes, lines := range map[string][]string{
		"": {
			"+ read instances INSTANCE_READ", "+ manage load-balancers LOAD_BALANCER_CREATE", "+ manage security-lists SECURITY_LIST_UPDATE",
			"- manage security-lists SECURITY_LIST_DELETE", "- use instances INSTANCE_UPDATE", "- manage instance-pools INSTANCE_POOL_UPDATE",
			"- manage volumes VOLUME_CREATE", "-" + attachEtcd, "-" + attachClaim,
		},
		vcn: {"+ inspect vnics VNIC_READ", "- manage load-balancers LOAD_BALANCER_CREATE", "- manage security-lists SECURITY_LIST_UPDATE"},
		"addons: {storage: {}}": {
			"+ manage volumes VOLUME_CREATE", "+" + attachClaim, "+ use instances INSTANCE_ATTACH_VOLUME",
			"-" + attachEtcd, "- manage volumes VOLUME_DELETE", "- use instances INSTANCE_UPDATE", "- manage instance-pools INSTANCE_POOL_UPDATE",
		},
		scaling + "addons: {autoscaler: {}}": {
			"+ manage instance-pools INSTANCE_POOL_UPDATE", "+ manage instances INSTANCE_DELETE", "+ use volumes VOLUME_WRITE general", "-" + attachEtcd, "-" + attachClaim,
		},
	} {
		y := run(t, "oci", changes)
		for _, line := range lines {
			words := strings.Fields(line)
			access := ocitest.Access{Verb: words[1], Kind: words[2], Variables: map[string]string{"request.permission": words[3]}}
			for _, tag := range words[4:] {
				access.Variables["target.resource.tag."+y.bucket()+".group"] = tag
			}
			if got := y.allowed("control-plane-0", access); got != (words[0] == "+") || y.allowed("etcd-0", access) || y.allowed("pool-general", access) {
				t.Errorf("with {%s}, %s is allowed: %v, and must be to no other group", changes, line, got)
			}
		}
	}
}

func TestRightsPrecedeMachinesAndAreMadeAtHome(t *testing.T) {
	y := run(t, "oci", `"oci:privateKey": KEY, "oci:configFileProfile": OPS`)
	home := y.One(t, "pulumi:providers:oci", "cluster-home")
	if home.Expect(t, "region", "uk-london-1", "configFileProfile", "OPS"); !home.Inputs["privateKey"].IsSecret() {
		t.Error("the provider of the home region lacks the stack's key, or shows it")
	}
	for _, r := range y.Resources {
		if atHome := strings.Contains(r.Provider, "::cluster-home::"); atHome != strings.HasPrefix(r.Type, "oci:Identity/") {
			t.Errorf("%s %s is made in the home region: %v", r.Type, r.Name, atHome)
		}
		if strings.HasPrefix(r.Type, "oci:") && r.Version != sdk.Plugin.Version {
			t.Errorf("%s %s is made by the plugin of version %q", r.Type, r.Name, r.Version)
		}
		if text, _ := json.Marshal(r.Inputs.Mappable()); !strings.HasPrefix(r.Type, "pulumi:providers:") && strings.Contains(string(text)+userData(r), `"KEY"`) {
			t.Errorf("%s %s holds the user's API key", r.Type, r.Name)
		}
	}
	for _, m := range y.Of(instance, pool) {
		if !slices.ContainsFunc(m.Dependencies, func(urn string) bool { return strings.Contains(urn, policy+"::"+strings.TrimRight(m.Name, "-012")) }) {
			t.Errorf("%s may boot before its policy exists", m.Name)
		}
	}
	for _, group := range y.Of(dynamicGroup) {
		if strings.Contains(group.Get("matchingRule"), "instance.id") || group.Get("compartmentId") != "ocid1.tenancy.oc1..example" {
			t.Errorf("%s names an instance or is not the tenancy's: %s", group.Name, group.Get("matchingRule"))
		}
	}
}

func TestCloudController(t *testing.T) {
	y := run(t, "oci", `mirror: {images: "https://r.example/m"}, tags: {note: "a: 'b'\n---\n\"c\""}`)
	var config struct {
		UseInstancePrincipals bool
		VCN                   string
		LoadBalancer          struct{ Subnet1 string }
		Tags                  map[string]struct{ Freeform map[string]string }
	}
	manifests := y.Published(t, "control-plane").Cloud.Manifests
	for _, text := range manifests {
		var object struct{ Data map[string]string }
		if err := yaml.Unmarshal([]byte(text), &object); err != nil || yaml.Unmarshal([]byte(object.Data["config.yaml"]), &config) != nil {
			t.Fatal(text, err)
		}
	}
	want := fmt.Sprint(map[string]string{"note": "a: 'b'\n---\n\"c\"", "slipway-kubernetes": y.bucket()})
	if !config.UseInstancePrincipals || config.VCN != "vpc" || config.LoadBalancer.Subnet1 != "vpc-services" ||
		fmt.Sprint(config.Tags["loadBalancer"].Freeform) != want || fmt.Sprint(config.Tags["blockVolume"].Freeform) != want {
		t.Errorf("%+v", config)
	}
	contains(t, manifests[len(manifests)-1], `image: "r.example/m/ghcr.io/oracle/cloud-provider-oci:v1.35.0"`, "hostNetwork: true", "--cloud-provider=oci")
}
