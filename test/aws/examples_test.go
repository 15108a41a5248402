//go:build e2e

package aws_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/slipway/slipway/test/rehearsed"
)

func TestExamplesComeAndGo(t *testing.T) {
	t.Parallel()
	for _, example := range []string{"prod", "aws-edge", "aws-hard-way", "aws-airgapped", "aws-existing-vpc"} {
		t.Run(example, func(t *testing.T) {
			t.Parallel()
			s := start(t, example, example, "")
			s.plant(example, "namesake", value(s.call("ec2", "DescribeSubnets", where("default-for-az", "true")...), "subnetId"), "")
			if example == "aws-existing-vpc" {
				s.plant("other", "neighbour", "subnet-0a0000000000000a1", "")
			}
			before := s.contents()

			if printed := s.run("", up...); !strings.Contains(printed, "this is a rehearsal") {
				t.Errorf("the wait did not say why it passed:\n%s", printed)
			}
			s.run("", "preview", "--refresh", "--expect-no-changes")

			nodes := value(s.call("ec2", "DescribeSecurityGroups", where("group-name", example+"-nodes")...), "groupId")
			volume := s.plant(example, "service", s.instances()[0].Subnet, nodes)
			running := s.contents()
			if printed, _, err := s.Try(t, "", destroy...); err == nil || !strings.Contains(printed, "slipway:protect is true") {
				t.Fatalf("a protected cluster's destroy: %v\n%s", err, printed)
			}
			s.holdsOnly(running)

			s.run("protect: false", up...)
			if printed := s.run("protect: false", destroy...); !strings.Contains(printed, volume) {
				t.Errorf("destroy did not name the volume %s that it kept", volume)
			}
			s.holdsOnly(append(before, volume))
			t.Logf("%d things made and deleted", len(running)-len(before)-1)
		})
	}
}

// China has its own partition, domain and endpoint names. The settings that name credentials must not be followed.
func TestMakeRehearse(t *testing.T) {
	t.Parallel()
	path, _ := rehearsed.Merged(t, "stacks/examples/aws-airgapped.yaml",
		`"aws:region": cn-north-1, "aws:profile": production, network: {zones: null}, controlPlane: {count: 1}, dns: null`)
	if printed, err := exec.CommandContext(t.Context(), "make", "rehearse", "STACK=china", "CONFIG="+path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	var state struct {
		Deployment struct{ Resources []json.RawMessage }
	}
	text, err := os.ReadFile(".slipway/rehearsal.json")
	must(t, errors.Join(err, json.Unmarshal(text, &state)))
	for _, want := range []string{"aws:ec2/instance:Instance", "arn:aws-cn:s3:::china-", "cn.com.amazonaws.cn-north-1.ec2", "BEGIN EC PRIVATE KEY"} {
		if !strings.Contains(fmt.Sprintf("%s", state.Deployment.Resources), want) {
			t.Errorf("rehearsal.json does not hold %s", want)
		}
	}
}

// plant makes what Kubernetes would for a cluster in a subnet: a classic and a network load balancer, a target group,
// a security group that the nodes' group admits, and a volume. It returns the volume's id.
func (a account) plant(cluster, name, subnet, nodesGroup string) (volume string) {
	tag := func(prefix string) []string {
		return []string{prefix + ".Key=kubernetes.io/cluster/" + cluster, prefix + ".Value=owned"}
	}
	ec2Tag := func(kind string) []string {
		return append(tag("TagSpecification.1.Tag.1"), "TagSpecification.1.ResourceType="+kind)
	}
	vpc := value(a.call("ec2", "DescribeSubnets", "SubnetId.1="+subnet), "vpcId")
	group := value(a.call("ec2", "CreateSecurityGroup", append(ec2Tag("security-group"), "GroupName="+name, "GroupDescription=d", "VpcId="+vpc)...), "groupId")
	if nodesGroup != "" {
		a.call("ec2", "AuthorizeSecurityGroupIngress", "GroupId="+nodesGroup, "IpPermissions.1.IpProtocol=-1", "IpPermissions.1.Groups.1.GroupId="+group)
		a.call("ec2", "CreateNetworkInterface", "SubnetId="+subnet, "SecurityGroupId.1="+nodesGroup)
	}
	a.call("elb", "CreateLoadBalancer", append(tag("Tags.member.1"), "LoadBalancerName="+name, "Subnets.member.1="+subnet, "SecurityGroups.member.1="+group,
		"Listeners.member.1.Protocol=tcp", "Listeners.member.1.LoadBalancerPort=80", "Listeners.member.1.InstancePort=30080")...)
	balancer := a.call("elbv2", "CreateLoadBalancer", append(tag("Tags.member.1"), "Name="+name+"-net", "Type=network", "Subnets.member.1="+subnet)...)
	targets := a.call("elbv2", "CreateTargetGroup", append(tag("Tags.member.1"), "Name="+name+"-targets", "Protocol=TCP", "Port=30080", "VpcId="+vpc)...)
	a.call("elbv2", "CreateListener", "LoadBalancerArn="+value(balancer, "LoadBalancerArn"), "Protocol=TCP", "Port=80",
		"DefaultActions.member.1.Type=forward", "DefaultActions.member.1.TargetGroupArn="+value(targets, "TargetGroupArn"))
	return value(a.call("ec2", "CreateVolume", append(ec2Tag("volume"), "Size=1", fmt.Sprintf("AvailabilityZone=%sa", a.region))...), "volumeId")
}
