package aws_test

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/openshift"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/test/authority"
	"github.com/slipway/slipway/test/mock"
)

const (
	external, internal, airgapped = "aws-openshift", "aws-openshift-internal", "aws-openshift-airgapped"
	existingVPC                   = `network: {}, aws: {vpc: {id: vpc-1, subnets: [subnet-0a0a1, subnet-0a0b1], publicSubnets: [subnet-0c0a1, subnet-0c0b1]}}`
)

// reaches evaluates the security groups between two of: an address, "worker", a master, and "api-public" or "api-private", the balancers.
func (a account) reaches(t *testing.T, flow string) bool {
	t.Helper()
	words, inside := strings.Fields(flow), netip.MustParseAddr("10.0.0.10")
	end := func(name string) peer {
		if name == "worker" {
			return peer{a.One(t, openshift.ConfigurationToken, "configuration").List("groups"), inside}
		}
		for _, r := range a.Of(instance, "aws:lb/loadBalancer:LoadBalancer") {
			if r.Name == name {
				return peer{append(r.List("vpcSecurityGroupIds"), r.List("securityGroups")...), inside}
			}
		}
		return a.peer(name)
	}
	from, to := end(words[0]), end(words[1])
	port, _ := strconv.Atoi(words[3])
	return a.passes("Egress", from, to, words[2], port) && a.passes("Ingress", to, from, words[2], port)
}

func TestOpenShiftFlows(t *testing.T) {
	const master = "control-plane-0"
	always := []string{
		"+ worker api-private tcp 22623", "+ " + master + " api-private tcp 22623", "+ api-private " + master + " tcp 22623",
		"+ api-private " + master + " tcp 6443", "+ 10.0.200.9 api-private tcp 6443", "+ worker " + master + " tcp 6443",
		"+ control-plane-1 " + master + " tcp 2379", "+ control-plane-1 " + master + " tcp 2380", "+ worker " + master + " tcp 10257",
		"+ " + master + " worker tcp 10250", "+ worker worker udp 6081", "+ worker " + master + " udp 4789", "+ worker worker udp 500",
		"+ worker worker udp 4500", "+ worker worker 50 0", "+ " + master + " worker tcp 9100", "+ worker worker udp 32767", "+ 10.0.200.9 worker icmp 3",
		"- worker " + master + " tcp 2379", "- worker " + master + " tcp 22623", "- 10.0.200.9 api-private tcp 22623", "- 10.0.200.9 " + master + " tcp 19531",
		"- 198.51.100.9 api-private tcp 6443", "- 198.51.100.9 " + master + " tcp 22", "- api-private " + master + " tcp 2379",
	}
	for _, c := range []struct {
		example, changes string
		flows            []string
	}{
		{external, "", []string{"+ 203.0.113.9 api-public tcp 6443", "- 198.51.100.9 api-public tcp 6443", "+ api-public " + master + " tcp 6443", "- api-public " + master + " tcp 22623"}},
		{external, "api: {access: public, allowFrom: [0.0.0.0/0]}, ssh: {allowFrom: [10.0.0.0/8]}, " + existingVPC, []string{"+ 198.51.100.9 api-public tcp 6443"}},
		{internal, "", []string{"+ 192.168.0.9 api-private tcp 6443", "+ 192.168.10.9 " + master + " tcp 22", "- 192.168.0.9 " + master + " tcp 22"}},
		{airgapped, "", []string{"+ 192.168.0.9 api-private tcp 6443", "- 10.0.200.9 worker tcp 22"}},
	} {
		a := run(t, c.example, c.changes)
		for _, flow := range slices.Concat(always, c.flows) {
			if a.reaches(t, flow[2:]) != (flow[0] == '+') {
				t.Errorf("%s: not so: %s", c.example, flow)
			}
		}
		// Whatever ranges a stack file lets in, none gets to the machine configs, and no public balancer serves them.
		for _, rule := range a.Of("aws:vpc/securityGroupIngressRule:SecurityGroupIngressRule") {
			first, _ := strconv.Atoi(rule.Get("fromPort"))
			if last, _ := strconv.Atoi(rule.Get("toPort")); rule.Get("cidrIpv4") != "" && (rule.Get("ipProtocol") == "-1" || first <= 22623 && 22623 <= last) {
				t.Errorf("%s: %s opens 22623 to a range", c.example, rule.Name)
			}
		}
		for _, listener := range a.Of("aws:lb/listener:Listener") {
			if listener.Get("port") == "22623" {
				a.One(t, "aws:lb/loadBalancer:LoadBalancer", listener.Get("loadBalancerArn")).Expect(t, "internal", "true")
			}
		}
		a.One(t, "aws:lb/targetGroup:TargetGroup", "api-private-22623").Expect(t, "healthCheck.path", "/healthz", "preserveClientIp", "false")
	}
}

// plain returns an input of the installer's resource, which may be secret.
func plain[T any](t *testing.T, r mock.Resource, key string) (value T) {
	t.Helper()
	for name, property := range r.Inputs {
		if string(name) != key {
			continue
		}
		if property.IsSecret() {
			property = property.SecretValue().Element
		}
		data, _ := json.Marshal(property.Mappable())
		if err := json.Unmarshal(data, &value); err != nil {
			t.Fatal(err)
		}
	}
	return value
}

func TestOpenShiftParts(t *testing.T) {
	a := run(t, external, "")
	for i, zone := range []string{"a", "b", "c"} {
		master := a.One(t, instance, fmt.Sprint("control-plane-", i))
		master.Expect(t, "subnetId", "vpc-fixed-us-east-1"+zone, "ami", "coreos", "associatePublicIpAddress", "false", "rootBlockDevice.encrypted", "true",
			`tags["kubernetes.io/cluster/`+infraID+`"]`, "shared")
		if !master.Follows("sweep") || !a.One(t, openshift.BootstrapToken, "bootstrap").Follows(master.Name) {
			t.Errorf("%s must follow the sweep and precede the bootstrap", master.Name)
		}
	}
	a.first("aws:ec2/amiCopy:AmiCopy").Expect(t, "sourceAmiId", "ami-stream", "encrypted", "true")
	a.One(t, openshift.BootstrapToken, "bootstrap").Expect(t, "machine.address", "10.0.0.13", "machine.targetGroups", "[api-private api-private-22623 api-public]")
	a.One(t, openshift.ConfigurationToken, "configuration").Expect(t, "ingressFrom", "[203.0.113.0/24 192.0.2.7/32]", "pools.workers.count", "3")
	var records []string
	for _, record := range a.Of("aws:route53/record:Record") {
		records = append(records, record.Get("name")+" "+strings.Replace(record.Get("zoneId"), "zone-okd.example.com", "private", 1))
	}
	if slices.Sort(records); fmt.Sprint(records) != "[*.apps.okd.example.com private *.apps.okd.example.com public api-int.okd.example.com private "+
		"api.okd.example.com private api.okd.example.com public]" {
		t.Errorf("the records are %v", records)
	}
	for _, r := range a.Resources {
		if strings.HasPrefix(r.Type, "tls:") || strings.HasPrefix(r.Type, "aws:s3") || strings.HasPrefix(r.Type, "slipway:cluster:") && r.Name != "cluster-guard" {
			t.Errorf("%s %s plays no part in OpenShift", r.Type, r.Name)
		}
		// The installer's destroy would take it from under the state.
		if strings.HasPrefix(r.Type, "aws:") && strings.Contains(r.Get("tags"), ":owned") {
			t.Errorf("%s is tagged as owned", r.Name)
		}
	}
	for name, secret := range map[string]bool{"kubeconfig": true, "kubeadminPassword": true, "consoleUrl": false, "summary": false, "infrastructureId": false} {
		if output := a.Outputs[name]; output.Value == nil || output.Value == "" || output.Secret != secret {
			t.Errorf("output %s is %+v", name, output)
		}
	}
	run(t, external, existingVPC).One(t, openshift.ConfigurationToken, "configuration").Expect(t, "ingressFrom", "[203.0.113.0/24 192.0.2.1/32]")
}

func TestOpenShiftInstallInputs(t *testing.T) {
	a := run(t, internal, `distribution: " OpenShift", openshift: {pullSecret: '{ "auths": {"r": {"auth": "YTpi"}} }', proxy: "http://u:p@proxy:3128",
		mirrors: ["https://Registry.example.com:5000/ocp/release/"]}`)
	install := a.One(t, openshift.InstallToken, "install")
	install.Expect(t, "distribution", "openshift", "name", "okd", "baseDomain", "corp.example.com", "public", "false", "workers", "7", "masters.type", "m6i.xlarge",
		"masters.diskGiB", "120", "mirrors", "[registry.example.com:5000/ocp/release]", "noProxy", "[.okd.corp.example.com]", "ingressFrom", "[10.0.0.0/16 192.168.0.0/16]")
	if got := plain[string](t, install, "pullSecret"); got != `{"auths":{"r":{"auth":"YTpi"}}}` {
		t.Errorf("the pull secret is %s", got)
	}
	for _, r := range a.Resources {
		for key, value := range r.Inputs {
			if text := fmt.Sprint(value); !value.IsSecret() && (strings.Contains(text, "u:p@") || strings.Contains(text, "YTpi") || strings.Contains(text, "key's secret")) {
				t.Errorf("%s of %s is not secret", key, r.Name)
			}
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(install.AdditionalSecretOutputs)), []string{"bootstrap", "kubeconfig", "master", "metadata", "password"}) {
		t.Errorf("the secret outputs are %v", install.AdditionalSecretOutputs)
	}
	if !a.Outputs["sshPrivateKey"].Secret || len(a.Of("aws:ec2/tag:Tag")) != 3 {
		t.Error("the generated key must be a secret output, and the user's subnets tagged")
	}
	run(t, external, "dns: {name: okd.prod.example.com, publicZone: example.com}").One(t, openshift.InstallToken, "install").Expect(t, "name", "okd.prod", "baseDomain", "example.com")
}

func TestOpenShiftRights(t *testing.T) {
	a := run(t, airgapped, `name: a23456789012345678901234, aws: {kmsKey: "arn:aws:kms:us-east-1:111111111111:key/0b1c2d3e-4f50-6172-8394-a5b6c7d8e9f0"}`)
	for kind, limit := range map[string]int{"aws:iam/userPolicy:UserPolicy": 2048, "aws:iam/policy:Policy": 6144, "aws:iam/rolePolicy:RolePolicy": 10240} {
		for _, r := range a.Of(kind) {
			text := r.Get("policy")
			if len(text) > limit || strings.Contains(text, ":::*") || strings.Contains(text, "route53:Change") || strings.Contains(text, "iam:CreateUser") {
				t.Errorf("%s of %s has %d characters, or too many rights: %s", kind, r.Name, len(text), text)
			}
			if kind != "aws:iam/policy:Policy" && (!strings.Contains(text, "ecr:BatchGetImage") || strings.Contains(text, "s3:")) {
				t.Errorf("%s must pull from ECR and have no right in S3: %s", r.Name, text)
			}
		}
	}
	for _, service := range []string{"s3", "ec2", "elasticloadbalancing", "ecr.api", "ecr.dkr"} {
		a.One(t, "aws:ec2/vpcEndpoint:VpcEndpoint", "vpc-"+service)
	}
	mirror := a.Outputs["mirror"].Value
	if want := "111111111111.dkr.ecr.us-east-1.amazonaws.com/" + a.first("aws:ecr/repository:Repository").Get("name"); mirror != want {
		t.Errorf("the mirror is %v, want %s", mirror, want)
	}
}

func TestOpenShiftRefusals(t *testing.T) {
	ca := authority.New(t, "proxy")
	var bundle string
	for range 20 {
		bundle += authority.New(t, "one of many").Certificate
	}
	for changes, want := range map[string]string{
		`kubernetes: {version: "1.36.3"}`: "slipway:kubernetes is set: it does not apply to okd", "cni: none": "slipway:cni is set", "etcd: {count: 3}": "slipway:etcd is set",
		"addons: {metrics: {}}": "slipway:addons is set", "pki: {generation: 2}": "slipway:pki is set", "mirror: {files: 'https://m'}": "slipway:mirror is set",
		"network: {publicMachines: true}": "slipway:network.publicMachines is set", "api: {port: 443}": "slipway:api.port is set",
		"aws: {sessionManager: true}": "slipway:aws.sessionManager is set", "controlPlane: {image: ami-1}": "slipway:controlPlane.image is set",
		"nodePools: {w: {count: 2, edge: true}}": "slipway:nodePools.w.edge is set", "nodePools: {w: {min: 2, max: 4}}": "slipway:nodePools.w.max is set",

		"distribution: okdd": "slipway:distribution is okdd: use one of", "distribution: openshift": "slipway:openshift.pullSecret is missing",
		"cloud: local": "slipway:distribution is okd: cloud local cannot run it", "distribution: kubernetes, openshift: {image: ami-1}": "slipway:openshift is set",
		"dns: null": "slipway:dns.name is missing", "dns: {name: okd.example.com}": "slipway:dns.publicZone is missing",
		"dns: {name: example.com, publicZone: example.com}": "slipway:dns.name is example.com", "controlPlane: {count: 5}": "slipway:controlPlane.count is 5: okd has 3",
		"controlPlane: {size: medium}": "slipway:controlPlane.size is medium: okd needs 4 vCPUs", "controlPlane: {diskGiB: 40}": "slipway:controlPlane.diskGiB is 40",
		"nodePools: {w: {count: 2, size: m7g.xlarge}}": "slipway:nodePools.w.size is m7g.xlarge: a release is for one architecture",
		"nodePools: {w: {count: 1}}":                   "slipway:nodePools has 1 untainted workers", "nodePools: {w: {count: 2}, infra: {count: 1}}": "slipway:nodePools has 1 infra node",
		"openshift: {pullSecret: hunter2}": "slipway:openshift.pullSecret cannot be read", "openshift: {proxy: 'hunter2@proxy:3128'}": "slipway:openshift.proxy is not",
		"openshift: {noProxy: [a.example]}": "slipway:openshift.noProxy is", "openshift: {image: rhcos}": "slipway:openshift.image is rhcos",
		"openshift: {image: ami-missing}":                 "slipway:openshift.image is ami-missing",
		"openshift: {mirrors: ['u:hunter2@r.example/x']}": "slipway:openshift.mirrors[0] is no repository", "aws: {mirror: true}, openshift: {mirrors: [r.example/x]}": "slipway:aws.mirror is true",
		"network: {airgapped: true}": "slipway:api.access is public", "network: {airgapped: true}, api: {}, aws: {mirror: false}": "slipway:aws.mirror is false",
		fmt.Sprintf("openshift: {trustBundle: %q}", ca.Certificate+ca.Key):           "slipway:openshift.trustBundle is not a list of certificates",
		fmt.Sprintf("openshift: {proxy: 'http://proxy:1', trustBundle: %q}", bundle): "slipway:openshift.trustBundle is too long",
	} {
		a, err := try(t, external, changes)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") || len(a.Resources) > 0 {
			t.Errorf("%.80s: %v, with %d resources; want %s", changes, err, len(a.Resources), want)
		}
	}
}

func TestOpenShiftChanges(t *testing.T) {
	fixed := func(changes string) spec.Facts {
		return spec.Facts{Fixed: plain[map[string]spec.Fixed](t, run(t, external, changes).One(t, openshift.InstallToken, "install"), "fixed")}
	}
	first := fixed("")
	for changes, refused := range map[string]string{
		"nodePools: {workers: {count: 9, size: large}, gpu: {count: 1, size: g5.xlarge, spot: true}}": "", "nodePools: {other: {count: 2}}": "",
		"api: {access: public, allowFrom: [192.0.2.0/24]}, openshift: {ingressFrom: [0.0.0.0/0]}, protect: false, aws: {nat: single}": "",

		"nodePools: {workers: {count: 3}}": "nodePools.workers.size", "nodePools: {workers: {count: 3, size: large, labels: {a: b}}}": "nodePools.workers.labels",
		"controlPlane: {size: m6i.2xlarge}": "controlPlane.size", "controlPlane: {firstAddress: 10.0.0.20}": "controlPlane.firstAddress", "api: {}": "api.access",
		"dns: {name: b.example.com, publicZone: example.com}": "dns.name", "name: other": "name", "network: {cidr: 10.1.0.0/16}": "network.cidr", "tags: {a: b}": "tags",
		"ssh: {allowFrom: [10.0.0.0/8]}": "ssh.publicKey", "openshift: {proxy: 'http://proxy:1'}": "openshift.proxy", "openshift: {image: ami-1}": "openshift.image",
	} {
		err := first.AllowFixed(fixed(changes))
		if (err == nil) != (refused == "") || err != nil && !strings.Contains(err.Error(), "slipway:"+refused+" is") {
			t.Errorf("%s: %v, want a refusal of %q", changes, err, refused)
		}
	}
}
