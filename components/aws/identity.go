package aws

import (
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
)

// group is what has been made for all the machines of one group.
type group struct {
	profile *iam.InstanceProfile
	policy  *iam.RolePolicy
	image   pulumi.StringInput
	// firewalls are the ids of its security groups.
	firewalls pulumi.StringArray
}

// Identity implements components.Cloud.
func (c *Cloud) Identity(ctx *pulumi.Context, name string, args *components.GroupArgs, opts ...pulumi.ResourceOption) (err error) {
	g, label := &group{}, string(args.Group)
	c.groups[args.Group] = g
	for _, member := range args.Firewall {
		g.firewalls = append(g.firewalls, c.firewalls[member])
	}
	rights := c.bucket.ApplyT(func(bucket string) string { return c.rolePolicy(args.Group, bucket).String() })
	if g.profile, g.policy, err = c.AddRole(ctx, name, label, rights, opts); err != nil {
		return err
	}
	if g.image, err = c.image(ctx, name, args, opts); err != nil {
		return err
	}
	if args.SSHPublicKey == nil || c.keyName != nil {
		return nil
	}
	key, err := ec2.NewKeyPair(ctx, name, &ec2.KeyPairArgs{
		KeyNamePrefix: pulumi.String(c.settings.Name + "-"), Tags: c.tags("ssh"),
		PublicKey: args.SSHPublicKey.ToStringOutput().ApplyT(strings.TrimSpace).(pulumi.StringOutput),
	}, opts...)
	if err == nil {
		c.keyName = key.KeyName
	}
	return err
}

// AddRole makes a role for machines, with one policy, and an instance profile of the same name.
func (c *Cloud) AddRole(ctx *pulumi.Context, name, label string, rights pulumi.Input,
	opts []pulumi.ResourceOption,
) (*iam.InstanceProfile, *iam.RolePolicy, error) {
	role, err := iam.NewRole(ctx, name, &iam.RoleArgs{
		Name: c.uniqueName(c.settings.Name+"-"+label, ""), AssumeRolePolicy: pulumi.String(trustEC2.String()), Tags: c.tags(label),
	}, opts...)
	if err != nil {
		return nil, nil, err
	}
	policy, err := iam.NewRolePolicy(ctx, name, &iam.RolePolicyArgs{Role: role.Name, Name: pulumi.String("slipway"), Policy: rights}, opts...)
	if err != nil {
		return nil, nil, err
	}
	// The control plane knows a worker's role by the name of its instance profile.
	profile, err := iam.NewInstanceProfile(ctx, name, &iam.InstanceProfileArgs{Name: role.Name, Role: role.Name, Tags: c.tags(label)}, opts...)
	return profile, policy, err
}
