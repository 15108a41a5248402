package aws

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/settings"
)

// findVPC takes the address plan from the user's VPC and subnets.
func (c *Cloud) findVPC(ctx *pulumi.Context, p *components.Problems) {
	own, s := c.own.VPC, c.settings
	if own.ID == "" {
		p.Say("aws.vpc.id", settings.Missing, "name the VPC, or remove slipway:aws.vpc")
	}
	if len(own.Subnets) == 0 {
		p.Say("aws.vpc.subnets", settings.Missing, "name one subnet in each zone")
	}
	if p.Has("aws.vpc", "network.cidr") {
		return
	}
	vpc, err := ec2.LookupVpc(ctx, &ec2.LookupVpcArgs{Id: &own.ID})
	if err != nil {
		p.Add("aws.vpc.id", own.ID, "it must be a VPC in %s (%s)", c.region, bind.Reason(err))
		return
	}
	if s.DNS != nil && (!vpc.EnableDnsSupport || !vpc.EnableDnsHostnames) {
		p.Add("dns.name", s.DNS.Name, "a private zone needs DNS resolution and host names turned on in %s", own.ID)
	}
	primary, _ := netip.ParsePrefix(vpc.CidrBlock) // if it is none, no subnet lies in it
	c.vpcID, s.Network.CIDR = pulumi.String(own.ID), cmp.Or(s.Network.CIDR, primary)

	zones := c.findSubnets(ctx, "aws.vpc.subnets", own.Subnets, components.PoolUse, p)
	if p.Has("aws.vpc") {
		return
	}
	if len(s.Network.Zones) > 0 && !sameZones(s.Network.Zones, zones) {
		p.Add("network.zones", s.Network.Zones, "slipway:aws.vpc.subnets are in %v; leave it out", zones)
	}
	s.Network.Zones = zones
	inEveryZone := func(key string, ids []string, use components.Use) {
		if found := c.findSubnets(ctx, key, ids, use, p); !p.Has(key) && !sameZones(found, zones) {
			p.Add(key, ids, "name one subnet in each of %v", zones)
		}
	}
	if len(own.FixedSubnets) == 0 {
		own.FixedSubnets = own.Subnets
	}
	inEveryZone("aws.vpc.fixedSubnets", own.FixedSubnets, components.FixedUse)
	if len(own.PublicSubnets) > 0 || needsPublicSubnets(s) {
		inEveryZone("aws.vpc.publicSubnets", own.PublicSubnets, components.PublicUse)
	}
}

func sameZones(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func needsPublicSubnets(s *components.Settings) bool {
	needed := s.API.Access == "public"
	for _, pool := range s.NodePools {
		needed = needed || pool.Edge
	}
	return needed
}

// findSubnets adds the user's subnets for one use to the plan, and returns their zones.
func (c *Cloud) findSubnets(ctx *pulumi.Context, key string, ids []string, use components.Use, p *components.Problems) (zones []string) {
	for i, id := range ids {
		key, cidr := fmt.Sprintf("%s[%d]", key, i), c.settings.Network.CIDR
		subnet, err := ec2.LookupSubnet(ctx, &ec2.LookupSubnetArgs{Id: &id, VpcId: &c.own.VPC.ID})
		if err != nil {
			p.Add(key, id, "it must be a subnet of %s (%s)", c.own.VPC.ID, bind.Reason(err))
			continue
		}
		zone := subnet.AvailabilityZone
		if slices.Contains(zones, zone) {
			p.Add(key, id, "an earlier subnet of the list is in %s too; name one in each zone", zone)
		}
		addresses, _ := netip.ParsePrefix(subnet.CidrBlock) // an IPv6-only subnet has none
		if use != components.PublicUse && !cidr.Contains(addresses.Addr()) {
			p.Add(key, id, "its range, %s, lies outside %s; set slipway:network.cidr to the VPC's range that holds it", subnet.CidrBlock, cidr)
		}
		zones, c.subnets = append(zones, zone), append(c.subnets, components.Subnet{Zone: zone, Use: use, Range: addresses})
		c.subnetIDs[place{use, zone}] = pulumi.String(id)
	}
	return zones
}
