package aws

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/slipway/slipway/components"
	awscloud "github.com/slipway/slipway/internal/cloud/aws"
	"github.com/slipway/slipway/internal/spec"
)

type policy []statement

type statement struct {
	Effect    string            `json:"Effect"`
	Principal map[string]string `json:"Principal,omitempty"`
	Action    []string          `json:"Action"`
	Resource  []string          `json:"Resource,omitempty"`
	// Condition holds values by operator and key.
	Condition map[string]map[string][]string `json:"Condition,omitempty"`
}

func (p policy) String() string {
	data, _ := json.Marshal(struct { // plain data always marshals
		Version   string
		Statement []statement
	}{"2012-10-17", p})
	return string(data)
}

// allow permits a service's actions, given with spaces between them, on the resources or else on everything.
func allow(service, actions string, resources ...string) statement {
	s := statement{Effect: "Allow", Resource: resources}
	if len(resources) == 0 {
		s.Resource = []string{"*"}
	}
	for action := range strings.FieldsSeq(actions) {
		s.Action = append(s.Action, service+":"+action)
	}
	return s
}

func (s statement) when(operator, key string, values ...string) statement {
	s.Condition = map[string]map[string][]string{operator: {key: values}}
	return s
}

var trustEC2 = policy{{Effect: "Allow", Principal: map[string]string{"Service": "ec2.amazonaws.com"}, Action: []string{"sts:AssumeRole"}}}

func (a account) bucketARN(bucket string) string { return "arn:" + a.partition + ":s3:::" + bucket }

func (a account) bucketPolicy(bucket string) policy {
	return policy{statement{
		Effect: "Deny", Principal: map[string]string{"AWS": "*"}, Action: []string{"s3:*"},
		Resource: []string{a.bucketARN(bucket), a.bucketARN(bucket) + "/*"},
	}.when("Bool", "aws:SecureTransport", "false")}
}

// rolePolicy is all that the machines of a group may do.
func (c *Cloud) rolePolicy(group components.Group, bucket string) policy {
	p := c.storePolicy(group, bucket)
	if c.own.KMSKey != "" {
		p = append(p, allow("kms", "Decrypt GenerateDataKey", c.own.KMSKey).when("StringLike", "kms:ViaService", "s3."+c.region+".*"))
	}
	if *c.own.SessionManager {
		// AWS's managed policy for this also reads every parameter of the account.
		p = append(p, allow("ssm", "UpdateInstanceInformation"),
			allow("ssmmessages", "CreateControlChannel CreateDataChannel OpenControlChannel OpenDataChannel"))
	}
	if group != spec.EtcdGroup {
		p = append(p, allow("ecr", "GetAuthorizationToken BatchCheckLayerAvailability BatchGetImage GetDownloadUrlForLayer"))
	}
	if group == spec.ControlPlaneGroup {
		p = append(p, allow("autoscaling", "DescribeAutoScalingGroups"),
			allow("autoscaling", "CompleteLifecycleAction").when("StringEquals", "aws:ResourceTag/"+awscloud.ClusterTag, bucket))
		p = slices.Concat(p, c.controllerPolicy(), c.addonPolicy(bucket))
	}
	return p
}

func (a account) storePolicy(group components.Group, bucket string) policy {
	var listed []string
	objects := map[spec.Right][]string{}
	for _, grant := range group.Grants() {
		pattern := grant.Prefix + "*"
		switch grant.Right {
		case spec.Read:
			listed = append(listed, pattern)
		case spec.WriteOwn:
			// For an instance's role this is <role id>:<instance id>.
			pattern = grant.Prefix + "${aws:userid}/*"
		}
		objects[grant.Right] = append(objects[grant.Right], a.bucketARN(bucket)+"/"+pattern)
	}
	p := policy{
		allow("s3", "GetObject", objects[spec.Read]...),
		allow("s3", "ListBucket", a.bucketARN(bucket)).when("StringLike", "s3:prefix", listed...),
		allow("s3", "PutObject", objects[spec.WriteOwn]...),
	}
	if created := objects[spec.Create]; len(created) > 0 {
		p = append(p, allow("s3", "PutObject", created...).when("Null", "s3:if-none-match", "false"))
	}
	return p
}

// controllerPolicy lets the cloud controller make load balancers, and change only what has the cluster's tag.
func (c *Cloud) controllerPolicy() policy {
	const elb = "elasticloadbalancing"
	tag, ec2ARN := awscloud.KubernetesTag(c.settings.Name), "arn:"+c.partition+":ec2:"+c.region+":*:"
	creating := func(s statement) statement { return s.when("StringEquals", "aws:RequestTag/"+tag, "owned") }
	owning := func(s statement) statement { return s.when("StringEquals", "aws:ResourceTag/"+tag, "owned") }
	return policy{
		allow("ec2", `DescribeAccountAttributes DescribeAvailabilityZones DescribeInstances DescribeInstanceTopology DescribeInternetGateways
			DescribeNetworkInterfaces DescribeRegions DescribeRouteTables DescribeSecurityGroups DescribeSubnets DescribeVpcs`),
		allow("ec2", "CreateSecurityGroup", ec2ARN+"vpc/*"),
		creating(allow("ec2", "CreateSecurityGroup", ec2ARN+"security-group/*")),
		allow("ec2", "CreateTags", ec2ARN+"security-group/*").when("StringEquals", "ec2:CreateAction", "CreateSecurityGroup"),
		owning(allow("ec2", "AuthorizeSecurityGroupIngress RevokeSecurityGroupIngress DeleteSecurityGroup", ec2ARN+"security-group/*")),
		allow(elb, "Describe*"),
		creating(allow(elb, "CreateLoadBalancer CreateTargetGroup")),
		allow(elb, "AddTags").when("Null", elb+":CreateAction", "false"),
		owning(allow(elb, `AddTags ApplySecurityGroupsToLoadBalancer AttachLoadBalancerToSubnets ConfigureHealthCheck CreateListener
			CreateLoadBalancerListeners CreateLoadBalancerPolicy DeleteListener DeleteLoadBalancer DeleteLoadBalancerListeners DeleteTargetGroup
			DeregisterInstancesFromLoadBalancer DeregisterTargets DetachLoadBalancerFromSubnets ModifyListener ModifyLoadBalancerAttributes
			ModifyTargetGroup ModifyTargetGroupAttributes RegisterInstancesWithLoadBalancer RegisterTargets
			SetLoadBalancerPoliciesForBackendServer SetLoadBalancerPoliciesOfListener SetSecurityGroups`)),
		allow("iam", "CreateServiceLinkedRole").when("StringEquals", "iam:AWSServiceName", elb+".amazonaws.com"),
	}
}
