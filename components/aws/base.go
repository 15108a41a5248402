package aws

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	awscloud "github.com/slipway/slipway/internal/cloud/aws"
	"github.com/slipway/slipway/internal/spec"
)

// Base is the cloud for a distribution that brings its own system and installer, and so has no store.
type Base struct {
	*Cloud
	Own *Settings
	// Check takes the place of the look-up of a shape's image.
	Check ShapeCheck

	// Plan fills these in. ID tells clusters of one name apart, as a store's name does for others.
	ID, Partition, Region, Account, Domain string
}

// ShapeCheck reports what is wrong with the shape at a config key.
type ShapeCheck func(ctx *pulumi.Context, key string, shape components.Shape, p *components.Problems)

// Base returns the cloud for another distribution.
func (c *Cloud) Base() *Base { return &Base{Cloud: c, Own: c.own} }

// Plan implements components.Cloud.
func (b *Base) Plan(ctx *pulumi.Context, s *components.Settings, p *components.Problems) ([]components.Subnet, error) {
	subnets, err := b.plan(ctx, s, p, b.Check)
	b.Partition, b.Region, b.Account, b.Domain = b.partition, b.region, b.id, b.domain
	if s.DNS != nil {
		b.ID = s.Name + "-" + spec.Digest([]byte(s.DNS.Name + " " + b.region))[:7]
	}
	b.bucket = pulumi.String(b.ID).ToStringOutput()
	return subnets, err
}

// FindImage reports, at key.image, if the shape's image is missing or is not for its instance type.
func (b *Base) FindImage(ctx *pulumi.Context, key string, shape components.Shape, p *components.Problems) {
	b.findImage(ctx, key, shape, p)
}

// Share gives what is made from now on to the cluster that the distribution knows by an id.
func (b *Base) Share(id pulumi.StringInput) { b.foreignID = id }

// findable adds the tag that the cloud controller finds a resource by. Another distribution's installer
// deletes what is tagged as owned, so there it says shared.
func (c *Cloud) findable(tags pulumi.StringMap) pulumi.StringMapInput {
	if c.foreignID == nil {
		return c.forKubernetes(tags)
	}
	return pulumi.All(tags, c.foreignID).ApplyT(func(all []any) map[string]string {
		tags := maps.Clone(all[0].(map[string]string))
		tags[awscloud.KubernetesTag(all[1].(string))] = "shared"
		return tags
	}).(pulumi.StringMapOutput)
}

// Tags returns those of a resource. label follows the cluster's name in its Name.
func (b *Base) Tags(label string) pulumi.StringMap { return b.tags(label) }

// Subnets returns the ids of every zone's subnet for a use, in the order of the zones.
func (b *Base) Subnets(use components.Use) pulumi.StringArray { return b.subnetsFor(use) }

// Groups returns the ids of security groups.
func (b *Base) Groups(groups ...components.FirewallGroup) (ids pulumi.StringArray) {
	for _, group := range groups {
		ids = append(ids, b.firewalls[group])
	}
	return ids
}

// Hardware returns a shape in AWS's terms.
func (b *Base) Hardware(shape components.Shape) awscloud.Hardware {
	d := diskOf(shape)
	return awscloud.Hardware{Type: instanceType(shape), DiskType: d.kind, DiskGiB: d.gib, IOPS: d.iops, KMSKey: b.own.KMSKey}
}

// Instance describes a single machine, short of its image, identity, security groups and user data.
func (b *Base) Instance(shape components.Shape, at components.Placement) *ec2.InstanceArgs {
	in := b.instanceArgs(shape, at)
	in.Tags = b.findable(b.tags(at.Name))
	return in
}

// AddMirror makes a repository in ECR, and returns its name with the registry's.
func (b *Base) AddMirror(ctx *pulumi.Context, name, repository string, opts []pulumi.ResourceOption) (pulumi.StringOutput, error) {
	url, err := b.addRepositories(ctx, name, []string{repository}, opts)
	if err != nil {
		return url, err
	}
	return url.ApplyT(func(url string) string { return url[len("https://"):] + "/" + repository }).(pulumi.StringOutput), nil
}

// Policy is an IAM policy, whose String is its JSON.
type Policy = policy

// Allow returns a policy that permits a service's actions, given with spaces between them, on the resources or else on everything.
func Allow(service, actions string, resources ...string) Policy {
	return policy{allow(service, actions, resources...)}
}

// When returns the policy with a condition on each of its statements.
func (p policy) When(operator, key string, values ...string) Policy {
	p = slices.Clone(p)
	for i := range p {
		p[i] = p[i].when(operator, key, values...)
	}
	return p
}

// ControllerPolicy is what the cloud controller of the cluster with an id needs.
func (b *Base) ControllerPolicy(id string) Policy {
	named := Cloud{account: b.account, own: b.own, settings: &components.Settings{Name: id}}
	return append(named.controllerPolicy(), allow("ec2", "AuthorizeSecurityGroupIngress RevokeSecurityGroupIngress").
		when("StringEquals", "aws:ResourceTag/"+awscloud.KubernetesTag(id), "shared"))
}
