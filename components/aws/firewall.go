package aws

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/vpc"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/firewall"
)

// ruleQuota is how many inbound rules a security group may have until the account's quota is raised.
const ruleQuota = 60

// InternalBalancer is a second balancer's group, for a distribution whose machines reach each other through one.
const InternalBalancer components.FirewallGroup = "internal-balancer"

// Firewall implements components.Cloud. Each rule is a resource of its own, which leaves
// the cloud controller free to add rules for Services to the nodes' group.
func (c *Cloud) Firewall(ctx *pulumi.Context, name string, flows []components.Flow, opts ...pulumi.ResourceOption) ([]pulumi.Resource, error) {
	var groups []pulumi.Resource
	for _, group := range append(slices.Clip(firewall.Groups), InternalBalancer) {
		rules := slices.DeleteFunc(slices.Clone(flows), func(f components.Flow) bool { return f.To != group })
		if len(rules) == 0 {
			continue
		}
		if len(rules) > ruleQuota {
			_ = ctx.Log.Warn(fmt.Sprintf("security group %s needs %d rules, and AWS allows %d unless the quota is raised", group, len(rules), ruleQuota), nil)
		}
		made, err := c.addSecurityGroup(ctx, name, group, opts)
		if err != nil {
			return nil, err
		}
		groups = append(groups, made)
	}
	for _, flow := range flows {
		if err := c.addRule(ctx, name, flow, opts); err != nil {
			return nil, err
		}
		if flow.From != firewall.Balancer && flow.From != InternalBalancer {
			continue
		}
		_, err := vpc.NewSecurityGroupEgressRule(ctx, name+"-"+string(flow.From)+"-out"+c.portSuffix(flow.FirstPort), &vpc.SecurityGroupEgressRuleArgs{
			SecurityGroupId: c.firewalls[flow.From], ReferencedSecurityGroupId: c.firewalls[flow.To],
			IpProtocol: pulumi.String(flow.Protocol), FromPort: pulumi.Int(flow.FirstPort), ToPort: pulumi.Int(flow.LastPort),
		}, opts...)
		if err != nil {
			return nil, err
		}
	}
	_, err := vpc.NewSecurityGroupEgressRule(ctx, name+"-machines-out", &vpc.SecurityGroupEgressRuleArgs{
		SecurityGroupId: c.firewalls[firewall.Machines], IpProtocol: pulumi.String("-1"), CidrIpv4: pulumi.String(anywhere),
	}, opts...)
	return groups, err
}

func (c *Cloud) addSecurityGroup(ctx *pulumi.Context, name string, group components.FirewallGroup, opts []pulumi.ResourceOption) (pulumi.Resource, error) {
	tags := c.tags(string(group))
	// With these plain names, two clusters that Kubernetes' tag cannot tell apart cannot share a VPC.
	args := &ec2.SecurityGroupArgs{Name: tags["Name"], Description: pulumi.String("Slipway " + group), VpcId: c.vpcID, Tags: tags}
	if group == firewall.Nodes {
		// The controller requires the tag on exactly one of an instance's groups.
		args.Tags = c.findable(tags)
	}
	made, err := ec2.NewSecurityGroup(ctx, name+"-"+string(group), args, opts...)
	if err == nil {
		c.firewalls[group] = made.ID()
	}
	return made, err
}

func (c *Cloud) addRule(ctx *pulumi.Context, name string, flow components.Flow, opts []pulumi.ResourceOption) error {
	// For ICMP the ports are the type and the code.
	protocol, first, last := string(flow.Protocol), flow.FirstPort, flow.LastPort
	switch flow.Protocol {
	case firewall.TooBig:
		protocol, first, last = "icmp", 3, 4
	case firewall.Ping:
		protocol, first, last = "icmp", 8, -1
	}
	rule := &vpc.SecurityGroupIngressRuleArgs{SecurityGroupId: c.firewalls[flow.To], Description: pulumi.String(flow.Why), IpProtocol: pulumi.String(protocol)}
	if last != 0 { // other protocols have no ports
		rule.FromPort, rule.ToPort = pulumi.Int(first), pulumi.Int(last)
	}
	source := string(flow.From)
	if source == "" {
		source = flow.Range.String()
		rule.CidrIpv4 = pulumi.String(source)
	} else {
		rule.ReferencedSecurityGroupId = c.firewalls[flow.From]
	}
	_, err := vpc.NewSecurityGroupIngressRule(ctx, fmt.Sprintf("%s-%s-%s-%d-%d-from-%s", name, flow.To, protocol, first, last, source), rule, opts...)
	return err
}
