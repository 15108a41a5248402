package aws_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/internal/cloud/aws/awstest"
	"github.com/slipway/slipway/test/authority"
	"github.com/slipway/slipway/test/mock"
)

const rolePolicy = "aws:iam/rolePolicy:RolePolicy"

// everything has every add-on that AWS's own mirror can hold.
const everything = `cni: cilium, aws: {mirror: true}, tags: {team: 'a: b'},
	nodePools: {general: {min: 1, max: 9}, gpu: {min: 0, max: 2, taints: ['gpu=yes:NoSchedule']}, fixed: {count: 2}},
	addons: {ingress: {allowFrom: [198.51.100.0/24], letsEncrypt: {email: ops@example.com}}, storage: {}, dashboard: {}, metrics: {}, autoscaler: {},
		serviceAccounts: {apps/web: {policyArns: ['arn:aws:iam::aws:policy/ReadOnlyAccess'], policy: {Statement: [{Effect: Allow, Action: 's3:GetObject', Resource: '*'}]}}}}`

// withKey is run with a real key for service accounts, whose public half is published.
func withKey(t *testing.T, changes string) account {
	t.Helper()
	model, key := run(t, "prod", ""), authority.New(t, "key").Key
	a := account{&mock.Run{Answer: model.Answer, Extra: func(name string) map[string]any {
		outputs := model.Extra(name)
		if outputs["bucket"] = "store"; name == "pki-service-account" {
			outputs["privateKeyPem"] = key
		}
		return outputs
	}}}
	file, err := os.ReadFile("../../stacks/examples/prod.yaml")
	if err == nil {
		err = a.Try("prod", mock.Config(t, file, changes))
	}
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestAddonsOfTheEdgeExample(t *testing.T) {
	a := run(t, "aws-edge", "")
	a.ExpectInstalled(t, "aws-edge")
	labels := a.Published(t, "pool-edge").Kubelet.Labels
	for label := range a.One(t, mock.Release, "addons-traefik").Inputs["values"].ObjectValue()["nodeSelector"].ObjectValue() {
		if _, ok := labels[string(label)]; !ok {
			t.Errorf("Traefik wants %s, and edge nodes have %v", label, labels)
		}
	}
}

func TestEveryAddon(t *testing.T) {
	a := withKey(t, everything)
	manifests := a.Published(t, "control-plane").Cloud.Manifests
	images := mock.Installed{Name: "addon-images"}
	if err := yaml.Unmarshal([]byte(manifests[len(manifests)-1]), &images.Inputs); err != nil {
		t.Fatal(err)
	}
	a.ExpectInstalled(t, "aws", images)
	const template = "k8s.io/cluster-autoscaler/node-template/"
	tags := func(pool string) string { return a.One(t, "aws:autoscaling/group:Group", pool).Get("tags") }
	if !strings.Contains(tags("pool-gpu"), template+"taint/gpu propagateAtLaunch:false value:yes:NoSchedule") ||
		!strings.Contains(tags("pool-gpu"), template+"label/slipway.io/pool") || strings.Contains(tags("pool-general"), template) {
		t.Errorf("only a pool that may be empty describes its nodes: %s, %s", tags("pool-gpu"), tags("pool-general"))
	}
}

func TestAddonsBringTheirPermissionsOnlyWhileOn(t *testing.T) {
	const ec2, key = "arn:aws:ec2:eu-west-1:111111111111:", "arn:aws:kms:eu-west-1:111111111111:key/k"
	const base = "aws: {kmsKey: '" + key + "'}, nodePools: {general: {min: 1, max: 2}}, addons: "
	runs := map[string]account{"": run(t, "prod", base+"{}"), "storage": run(t, "prod", base+"{storage: {}}"), "autoscaler": run(t, "prod", base+"{autoscaler: {}}")}
	runs["storage autoscaler"] = run(t, "prod", base+"{storage: {}, autoscaler: {}}")
	tagsOf := func(kind string) map[string]string {
		context := map[string]string{}
		for key, value := range runs["storage"].first(kind).Inputs["tags"].ObjectValue() {
			context["aws:ResourceTag/"+string(key)] = value.StringValue()
		}
		return context
	}
	etcd, machine := tagsOf("aws:ebs/volume:Volume"), tagsOf(instance)
	owned := func(kind string) map[string]string {
		return map[string]string{"aws:" + kind + "Tag/kubernetes.io/cluster/prod": "owned"}
	}
	for _, row := range []struct {
		addon, action, resource string
		context                 map[string]string
	}{
		{"storage", "ec2:CreateVolume", ec2 + "volume/*", owned("Request")},
		{"storage", "ec2:AttachVolume", ec2 + "volume/vol-1", owned("Resource")},
		{"storage", "ec2:AttachVolume", ec2 + "instance/i-1", machine},
		{"storage", "kms:CreateGrant", key, map[string]string{"kms:ViaService": "ec2.eu-west-1.amazonaws.com"}},
		{"autoscaler", "autoscaling:SetDesiredCapacity", "*", machine},
		{"none", "ec2:CreateVolume", ec2 + "volume/*", nil},
		{"none", "ec2:CreateVolume", ec2 + "snapshot/snap-1", owned("Request")},
		{"none", "ec2:AttachVolume", ec2 + "volume/vol-1", etcd},
		{"none", "ec2:CreateSnapshot", ec2 + "volume/vol-1", etcd},
		{"none", "ec2:DeleteVolume", ec2 + "volume/vol-1", etcd},
		{"none", "ec2:CreateTags", ec2 + "volume/vol-1", owned("Request")},
		{"none", "ec2:AttachVolume", ec2 + "instance/i-1", nil},
		{"none", "autoscaling:SetDesiredCapacity", "*", map[string]string{"aws:ResourceTag/slipway.io/cluster": "another"}},
	} {
		for on, a := range runs {
			for _, role := range []string{"etcd", "control-plane", "pool-general"} {
				allowed := awstest.Allows(awstest.Access{Action: row.action, Resource: row.resource, Context: row.context}, policyOf(t, a.One(t, rolePolicy, role)))
				if allowed != (strings.Contains(on, row.addon) && role == "control-plane") {
					t.Errorf("with add-ons %q, %v: allowed to %s: %v", on, row, role, allowed)
				}
			}
		}
	}
}

func TestServiceAccountsGetRoles(t *testing.T) {
	a := withKey(t, everything)
	const host = "store-oidc.s3.eu-west-1.amazonaws.com"
	if cloud := a.Published(t, "control-plane").Cloud; cloud.Issuer != "https://"+host || !cloud.Issuing {
		t.Errorf("the control plane is told %+v", cloud)
	}
	if cloud := withKey(t, "").Published(t, "control-plane").Cloud; cloud.Issuer != "https://"+host || cloud.Issuing {
		t.Errorf("with no role, the control plane is told %+v", cloud)
	}
	a.first("aws:iam/openIdConnectProvider:OpenIdConnectProvider").Expect(t, "url", "https://"+host, "clientIdLists", "[sts.amazonaws.com]")
	a.One(t, "aws:iam/role:Role", "addons-account-apps/web").Expect(t, "assumeRolePolicy", `{"Version":"2012-10-17","Statement":[{"Effect":"Allow",`+
		`"Principal":{"Federated":"addons-issuer"},"Action":["sts:AssumeRoleWithWebIdentity"],"Condition":{"StringEquals":{`+
		`"`+host+`:aud":["sts.amazonaws.com"],"`+host+`:sub":["system:serviceaccount:apps:web"]}}}]}`)
	a.first("aws:iam/rolePolicyAttachment:RolePolicyAttachment").Expect(t, "policyArn", "arn:aws:iam::aws:policy/ReadOnlyAccess")
	if !awstest.Allows(awstest.Access{Action: "s3:GetObject", Resource: "x"}, policyOf(t, a.One(t, rolePolicy, "addons-account-apps/web"))) {
		t.Error("the account's own policy is not in its role")
	}
	public := policyOf(t, a.One(t, "aws:s3/bucketPolicy:BucketPolicy", "addons-issuer"))
	objects := slices.DeleteFunc(a.Of("aws:s3/bucketObjectv2:BucketObjectv2"), func(r mock.Resource) bool { return !strings.HasPrefix(r.Name, "addons-") })
	for _, object := range objects {
		content := object.Get("content")
		if !json.Valid([]byte(content)) || strings.Contains(content, `"d"`) ||
			!awstest.Allows(awstest.Access{Action: "s3:GetObject", Resource: "arn:aws:s3:::store-oidc/" + object.Get("key")}, public) {
			t.Errorf("%s is not public JSON: %s", object.Name, content)
		}
	}
	if len(objects) != 2 || awstest.Allows(awstest.Access{Action: "s3:GetObject", Resource: "arn:aws:s3:::store-oidc/other"}, public) {
		t.Error("the bucket must show two objects and no other")
	}
}

func TestAnAirGappedClusterMirrorsItsAddons(t *testing.T) {
	a := run(t, "aws-airgapped", "addons: {ingress: {}, storage: {}}")
	traefik := a.One(t, mock.Release, "addons-traefik")
	image := traefik.Get("values.image.registry") + "/library/traefik"
	if manifests := a.Published(t, "control-plane").Cloud.Manifests; !strings.Contains(manifests[len(manifests)-1], " "+image+":v") {
		t.Errorf("make airgap would not find %s in %s", image, manifests[len(manifests)-1])
	}
	if !slices.ContainsFunc(a.Of("aws:ecr/repository:Repository"), func(r mock.Resource) bool { return strings.HasSuffix(image, ".amazonaws.com/"+r.Get("name")) }) {
		t.Errorf("%s has no repository", image)
	}
	traefik.Expect(t, `values.service.annotations["service.beta.kubernetes.io/aws-load-balancer-internal"]`, "true")
}

func TestAddonsThatAWSRefuses(t *testing.T) {
	const account = "addons: {serviceAccounts: {a/b: {policyArns: ['arn:aws:iam::aws:policy/P']}}}"
	for changes, want := range map[string]string{
		"addons: {autoscaler: {}}":                                                                     "no pool has a min below its max",
		"addons: {gpu: {}}, aws: {mirror: true}":                                                       "make airgap cannot copy",
		"addons: {serviceAccounts: {web: {policy: {Statement: []}}}}":                                  "write <namespace>/<name>",
		"addons: {serviceAccounts: {a/b: {}}}":                                                         "allows nothing",
		"addons: {serviceAccounts: {a/b: {policyArns: [ReadOnly]}}}":                                   "policyArns[0] is ReadOnly: use a policy's ARN",
		"addons: {serviceAccounts: {a/b: {policy: {statement: []}}}}":                                  "policy.Statement is missing",
		account + ", kubernetes: {version: '1.35.2'}":                                                  "needs the admission policies of 1.36",
		account + ", kubernetes: {version: '1.36.3', flags: {apiServer: {service-account-issuer: x}}}": "needs its own issuer",
	} {
		_, err := try(t, "prod", changes)
		if message := fmt.Sprint(err); !strings.Contains(message, want) || strings.Count(message, "\nslipway:") != 1 {
			t.Errorf("%s:\ngot  %s\nwant only %s", changes, message, want)
		}
	}
}
