// Package aws is the cloud of Amazon Web Services, in any partition.
package aws

import (
	"fmt"
	"time"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/spec"
)

// Cloud implements components.Cloud. Make one with New.
type Cloud struct {
	own         *Settings
	credentials string

	// What Plan finds and decides.
	account
	settings      *components.Settings
	subnets       []components.Subnet
	architectures map[string]string
	images        map[imageQuery]*ec2.LookupAmiResult
	publicZoneID  string

	// What has been made.
	bucket    pulumi.StringOutput
	vpcID     pulumi.StringInput
	subnetIDs map[place]pulumi.StringInput
	firewalls map[components.FirewallGroup]pulumi.StringInput
	groups    map[components.Group]*group
	keyName   pulumi.StringPtrInput
	// privateZoneID is nil until there is a zone.
	privateZoneID pulumi.StringInput
	// foreignID is what another distribution calls the cluster in tags, and nil for Slipway's own Kubernetes.
	foreignID pulumi.StringInput
}

// account is where the provider's settings and credentials point.
type account struct {
	partition, region, id string
	// domain ends the partition's host names.
	domain string
}

// place identifies a subnet.
type place struct {
	use  components.Use
	zone string
}

// New returns the cloud that the stack's default AWS provider is configured for. own may be nil.
func New(ctx *pulumi.Context, own *Settings) *Cloud {
	if own == nil {
		own = &Settings{}
	}
	return &Cloud{
		own: own, credentials: providerCredentials(ctx),
		architectures: map[string]string{}, images: map[imageQuery]*ec2.LookupAmiResult{},
		subnetIDs: map[place]pulumi.StringInput{}, firewalls: map[components.FirewallGroup]pulumi.StringInput{},
		groups: map[components.Group]*group{},
	}
}

// Traits implements components.Cloud.
func (c *Cloud) Traits() components.Traits {
	traits := components.Traits{
		Name: "aws", Features: []string{"aws", "ssh", "dns", "tags", "zones", "public", "ranges", "disks", "scaling", "roles", "spot"},
		// The balancer's nodes hear of a failed check some seconds later.
		WayOut:        []string{"aws:ec2/natGateway:NatGateway", "aws:ec2/route:Route"},
		BalancerDelay: (healthCheckSeconds*healthCheckCount + 10) * time.Second,
		Credentials:   c.credentials,
	}
	if c.settings == nil {
		return traits
	}
	const routes = "every machine would lose its routes at once"
	network, vpc := c.settings.Network, components.Fixed{Value: "not set", Why: "machines cannot move between networks"}
	if own := c.own.VPC; own != nil {
		vpc.Value = fmt.Sprint(own.ID, " with ", own.Subnets, " and fixedSubnets ", own.FixedSubnets)
	}
	traits.Fixed = map[string]components.Fixed{
		"aws:region":             {Value: c.region, Why: "machines and their data cannot move between regions"},
		"aws.vpc":                vpc,
		"aws.kmsKey":             {Value: fmt.Sprintf("%q", c.own.KMSKey), Why: "etcd's volumes would be replaced by empty ones"},
		"network.airgapped":      {Value: fmt.Sprint(network.Airgapped), Why: routes},
		"network.publicMachines": {Value: fmt.Sprint(network.PublicMachines), Why: routes},
	}
	return traits
}

// Architecture implements components.Cloud.
func (c *Cloud) Architecture(shape components.Shape) string {
	return c.architectures[instanceType(shape)]
}

// uniqueName adds what tells clusters of one name apart to a name that must be unique in the account.
// label tells the cluster's own resources apart without making the name longer.
func (c *Cloud) uniqueName(name, label string) pulumi.StringOutput {
	return c.bucket.ApplyT(func(bucket string) string { return name + "-" + spec.Digest([]byte(bucket + label))[:7] }).(pulumi.StringOutput)
}

// subnetsFor returns the ids of every zone's subnet for a use.
func (c *Cloud) subnetsFor(use components.Use) (ids pulumi.StringArray) {
	for _, zone := range c.settings.Network.Zones {
		if id, ok := c.subnetIDs[place{use, zone}]; ok {
			ids = append(ids, id)
		}
	}
	return ids
}
