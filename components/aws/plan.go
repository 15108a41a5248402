package aws

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/route53"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/bind"
	awscloud "github.com/slipway/slipway/internal/cloud/aws"
	"github.com/slipway/slipway/internal/settings"
)

// Plan implements components.Cloud.
func (c *Cloud) Plan(ctx *pulumi.Context, s *components.Settings, p *components.Problems) ([]components.Subnet, error) {
	return c.plan(ctx, s, p, c.findImage)
}

// plan has each shape whose instance type exists checked further.
func (c *Cloud) plan(ctx *pulumi.Context, s *components.Settings, p *components.Problems, check ShapeCheck) ([]components.Subnet, error) {
	c.settings = s
	c.own.check(s, p)
	if err := c.findAccount(ctx); err != nil {
		return nil, fmt.Errorf("cannot use AWS; check aws:region and your credentials: %w", err)
	}
	if key := kmsKeyPattern.FindStringSubmatch(c.own.KMSKey); key != nil && key[1] != c.region {
		p.Add("aws.kmsKey", c.own.KMSKey, "the key must be in %s", c.region)
	}
	for key, shape := range settings.Sorted(s.Shapes()) {
		if c.findInstanceType(ctx, key, shape, p) {
			check(ctx, key, shape, p)
		}
	}
	c.findPublicZone(ctx, p)
	if c.own.VPC != nil {
		if c.findVPC(ctx, p); p.Has("aws.vpc") {
			return nil, nil
		}
		return c.subnets, nil
	}
	if err := c.findZones(ctx, p); err != nil {
		return nil, err
	}
	if s.Network.CIDR = cmp.Or(s.Network.CIDR, components.DefaultCIDR); s.Network.CIDR.Bits() < 16 {
		p.Add("network.cidr", s.Network.CIDR, "a VPC is a /16 at most")
	}
	c.subnets = slices.DeleteFunc(components.ZonedSubnets(s.Network.CIDR, s.Network.Zones, p),
		func(subnet components.Subnet) bool { return s.Network.Airgapped && subnet.Use == components.PublicUse })
	return c.subnets, nil
}

func (c *Cloud) findAccount(ctx *pulumi.Context) error {
	region, err := aws.GetRegion(ctx, nil)
	if err != nil {
		return err
	}
	partition, err := aws.GetPartition(ctx, nil)
	if err != nil {
		return err
	}
	caller, err := aws.GetCallerIdentity(ctx, nil)
	if err != nil {
		return err
	}
	c.account = account{partition: partition.Partition, region: region.Name, id: caller.AccountId}
	c.domain, err = awscloud.Domain(c.region)
	return err
}

func (c *Cloud) findZones(ctx *pulumi.Context, p *components.Problems) error {
	// Local and Wavelength zones have to be opted into, and have no network load balancers.
	found, err := aws.GetAvailabilityZones(ctx, &aws.GetAvailabilityZonesArgs{
		Filters: []aws.GetAvailabilityZonesFilter{{Name: "zone-type", Values: []string{"availability-zone"}}},
	})
	if err != nil {
		return err
	}
	network, zones := &c.settings.Network, slices.Sorted(slices.Values(found.Names))
	for i, zone := range network.Zones {
		if !slices.Contains(zones, zone) {
			p.Add(fmt.Sprintf("network.zones[%d]", i), zone, "%s has %s", c.region, strings.Join(zones, ", "))
		}
	}
	if len(network.Zones) == 0 {
		network.Zones = zones[:min(3, len(zones))]
	}
	return nil
}

func (c *Cloud) findInstanceType(ctx *pulumi.Context, key string, shape components.Shape, p *components.Problems) bool {
	name := instanceType(shape)
	if c.architectures[name] != "" {
		return true
	}
	found, err := ec2.GetInstanceType(ctx, &ec2.GetInstanceTypeArgs{InstanceType: name})
	if err != nil {
		p.Add(key+".size", shape.Size, "use small, medium, large or an instance type of %s (%s)", c.region, bind.Reason(err))
		return false
	}
	c.architectures[name] = "amd64"
	if slices.Contains(found.SupportedArchitectures, "arm64") {
		c.architectures[name] = "arm64"
	}
	return true
}

func (c *Cloud) findPublicZone(ctx *pulumi.Context, p *components.Problems) {
	dns := c.settings.DNS
	if dns == nil || dns.PublicZone == "" || p.Has("dns") {
		return
	}
	zone, err := route53.LookupZone(ctx, &route53.LookupZoneArgs{Name: &dns.PublicZone, PrivateZone: new(false)})
	if err != nil {
		p.Add("dns.publicZone", dns.PublicZone, "it must be a public zone of this account (%s)", bind.Reason(err))
		return
	}
	c.publicZoneID = zone.ZoneId
}
