//go:build e2e

package aws_test

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	ignition "github.com/coreos/ignition/v2/config/v3_2"
	"github.com/coreos/ignition/v2/config/v3_2/types"

	"github.com/slipway/slipway/internal/openshift/double"
	"github.com/slipway/slipway/test/authority"
)

// The build tag slow adds the private forms.
func TestOpenShiftComesAndGoes(t *testing.T) {
	t.Parallel()
	forms := map[string][2]string{"okd": {"aws-openshift"}}
	if thorough {
		forms["okd-internal"], forms["okd-airgapped"] = [2]string{"aws-openshift-internal"}, [2]string{"aws-openshift-airgapped"}
		forms["ocp-mirrored"] = [2]string{"aws-openshift-internal", fmt.Sprintf(`distribution: openshift, network: {airgapped: true}, openshift: {
			pullSecret: '{"auths": {"r.example": {"auth": "YTpi"}}}', mirrors: [r.example/ocp], proxy: "http://proxy.example:3128", trustBundle: %q}`,
			authority.New(t, "mirror").Certificate)}
	}
	for name, form := range forms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, name, form[0], form[1])
			before := s.contents()
			s.run("", "preview")
			if s.holdsOnly(before); name == "okd" {
				s.stopAtBootstrap()
			}
			if printed := s.run("", up...); !strings.Contains(printed, "a test double stood in for openshift-install") {
				t.Errorf("the update did not say that it was no real install:\n%s", printed)
			}
			s.hasOnlyMasters()
			s.run("", "preview", "--refresh", "--expect-no-changes")

			files := s.output("infrastructureId", "kubeconfig", "kubeadminPassword")
			s.hidesSecrets()
			id, master := s.output("infrastructureId"), s.instances()[0]
			s.plant(id, "router", master.Subnet, value(s.call("ec2", "DescribeSecurityGroups", where("group-name", name+"-nodes")...), "groupId"))
			if name == "okd" {
				running := s.contents()
				if printed, _, err := s.Try(t, "", destroy...); err == nil || !strings.Contains(printed, "slipway:protect is true") {
					t.Fatalf("a protected cluster's destroy: %v\n%s", err, printed)
				}
				s.holdsOnly(running)
				s.refuses(`controlPlane: {size: m6i.2xlarge}`, "slipway:controlPlane.size is m6i.2xlarge")
				s.refuses(`distribution: null, kubernetes: {version: "1.36.3"}`, "slipway:distribution is kubernetes: it was okd")
			}

			// These change the installer's inputs, and must not run it again nor bring the bootstrap machine back.
			const changes = "protect: false, nodePools: {workers: {count: 5}}, api: {allowFrom: [192.0.2.0/24]}"
			s.Env = append(s.Env, double.FailVariable+"=version")
			s.run(changes, up...)
			s.hidesSecrets()
			if s.hasOnlyMasters(); s.output("infrastructureId", "kubeconfig", "kubeadminPassword") != files {
				t.Error("an update has changed the installer's files")
			}

			s.call("ec2", "RunInstances", "MinCount=1", "MaxCount=1", "ImageId="+value(s.call("ec2", "DescribeImages", "Owner.1=self"), "imageId"),
				"SubnetId="+master.Subnet, "SecurityGroupId.1="+master.Groups[0], "TagSpecification.1.ResourceType=instance",
				"TagSpecification.1.Tag.1.Key=kubernetes.io/cluster/"+id, "TagSpecification.1.Tag.1.Value=owned")
			made := len(s.contents()) - len(before)
			s.run(changes, destroy...)
			s.holdsNoMoreThan(before)
			t.Logf("%d things made and deleted", made)
		})
	}
}

func (s stack) refuses(changes, want string) {
	s.t.Helper()
	if _, refusal := s.Plan(s.t, changes); !strings.Contains(refusal, want) {
		s.t.Errorf("%s: want %q in %q", changes, want, refusal)
	}
}

func (s stack) output(names ...string) (all string) {
	s.t.Helper()
	var outputs map[string]any
	must(s.t, s.Read(s.t.Context(), &outputs, "stack", "output", "--json", "--show-secrets"))
	for _, name := range names {
		text, _ := outputs[name].(string)
		if all += text; text == "" {
			s.t.Fatalf("there is no output %s", name)
		}
	}
	return all
}

func (s stack) export() string {
	s.t.Helper()
	cmd := s.Command(s.t.Context(), "stack", "export")
	cmd.Stdout = nil
	state, err := cmd.Output()
	must(s.t, err)
	return string(state)
}

func (s stack) hidesSecrets() {
	s.t.Helper()
	state := s.export()
	for _, secret := range []string{s.output("kubeadminPassword"), "client-key-data", "/opt/openshift", "YTpi", "secretKey"} {
		if strings.Contains(state, secret) {
			s.t.Errorf("the state shows %s", secret)
		}
	}
}

// stopAtBootstrap runs an update whose wait fails, and follows the bootstrap machine's user data as Ignition would.
func (s stack) stopAtBootstrap() {
	s.t.Helper()
	env := s.Env
	s.Env = append(slices.Clone(env), double.FailVariable+"=wait-for bootstrap-complete")
	printed, _, err := s.Try(s.t, "", up...)
	if s.Env = env; err == nil || !strings.Contains(printed, "is kept") {
		s.t.Fatalf("an update whose bootstrap fails: %v\n%s", err, printed[max(0, len(printed)-6000):])
	}
	machines := s.instances()
	s.expectTargets(machines)
	pointers := slices.DeleteFunc(slices.Clone(machines), func(m instance) bool { return s.pointer(m).Config.Replace.Source == nil })
	if len(machines) != 4 || len(pointers) != 1 {
		s.t.Fatalf("there are %d machines, and %d of them bootstrap", len(machines), len(pointers))
	}
	replacement := s.pointer(pointers[0]).Config.Replace
	response, err := http.Get(*replacement.Source)
	must(s.t, err)
	defer func() { _ = response.Body.Close() }()
	config, err := io.ReadAll(response.Body)
	must(s.t, err)
	if _, _, err := ignition.Parse(config); err != nil || *replacement.Verification.Hash != fmt.Sprintf("sha512-%x", sha512.Sum512(config)) {
		s.t.Errorf("the pointer leads to %.200s: %v", config, err)
	}
}

func (s stack) pointer(m instance) types.Ignition {
	s.t.Helper()
	text, err := base64.StdEncoding.DecodeString(value(s.call("ec2", "DescribeInstanceAttribute", "InstanceId="+m.ID, "Attribute=userData"), "value"))
	must(s.t, err)
	config, report, err := ignition.Parse(text)
	if err != nil {
		s.t.Fatalf("the user data of %s: %v\n%s", m.ID, err, report)
	}
	return config.Ignition
}

func (s stack) expectTargets(machines []instance) {
	s.t.Helper()
	var want []string
	for _, m := range machines {
		want = append(want, m.Address)
	}
	groups := values(s.call("elbv2", "DescribeTargetGroups"), "TargetGroupArn")
	for _, group := range groups {
		got := values(s.call("elbv2", "DescribeTargetHealth", "TargetGroupArn="+group), "Id")
		if !strings.Contains(group, "router") && !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			s.t.Errorf("%s has %v, want %v", group, got, want)
		}
	}
	if len(groups) < 2 {
		s.t.Errorf("the target groups are %v", groups)
	}
}

func (s stack) hasOnlyMasters() {
	s.t.Helper()
	machines, zones := s.instances(), map[string]bool{}
	for _, m := range machines {
		if zones[m.Zone] = true; len(s.pointer(m).Config.Merge) != 1 {
			s.t.Errorf("%s is no master", m.ID)
		}
	}
	s.expectTargets(machines)
	buckets, roles := values(s.send("s3", http.MethodGet, "/", ""), "Name"), values(s.call("iam", "ListRoles"), "RoleName")
	if len(machines) != 3 || len(zones) != 3 || len(buckets) > 0 || len(roles) != 2 {
		s.t.Errorf("there are %d machines in %v, the buckets %v and the roles %v", len(machines), zones, buckets, roles)
	}
}

// holdsNoMoreThan also looks for what only OpenShift makes.
func (s stack) holdsNoMoreThan(before []string) {
	s.t.Helper()
	s.holdsOnly(before)
	left := slices.Concat(values(s.call("iam", "ListUsers"), "UserName"), values(s.call("iam", "ListPolicies", "Scope=Local"), "PolicyName"))
	if subnets := s.call("ec2", "DescribeSubnets"); len(left) > 0 || strings.Contains(subnets, "kubernetes.io/cluster/") {
		s.t.Errorf("left behind: %v, or a subnet's tag", left)
	}
}
