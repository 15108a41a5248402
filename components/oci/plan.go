package oci

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/oci/sdk/core"
	"github.com/slipway/slipway/components/oci/sdk/identity"
	"github.com/slipway/slipway/components/oci/sdk/objectstorage"
	ocicloud "github.com/slipway/slipway/internal/cloud/oci"
	"github.com/slipway/slipway/internal/spec"
)

// Plan implements components.Cloud.
func (c *Cloud) Plan(ctx *pulumi.Context, s *components.Settings, p *components.Problems) ([]components.Subnet, error) {
	c.settings = s
	c.own.check(s, p)
	if c.region == "" {
		p.Say("cloud", "is oci", "oci:region is missing; name one such as us-ashburn-1")
	}
	if err := c.credentials.Check(); err != nil {
		p.Say("cloud", "is oci", "%v", err)
	}
	if c.own.VCN == nil {
		c.planSubnets(p)
	}
	if p.Has("cloud", "oci.tenancyId", "oci.compartmentId") {
		return nil, nil
	}
	if err := c.findTenancy(ctx); err != nil {
		return nil, fmt.Errorf("cannot use OCI; check oci:region, slipway:oci and your credentials: %w", err)
	}
	c.checkZones("network.zones", s.Network.Zones, slices.Sorted(maps.Keys(c.domains)), p)
	if len(s.Network.Zones) == 0 || p.Has("network.zones") {
		s.Network.Zones = slices.Sorted(maps.Keys(c.domains))
	}
	if err := c.findShapes(ctx); err != nil {
		return nil, fmt.Errorf("cannot list the shapes of slipway:oci.compartmentId: %w", err)
	}
	c.planGroups(ctx, p)
	if c.own.VCN != nil {
		c.findVCN(ctx, p)
	}
	if p.Has("oci.vcn", "network.cidr") {
		return nil, nil
	}
	c.checkRules(p)
	if c.own.EtcdBalancer != nil {
		s.Etcd.Names = []string{c.etcdAddress().String()}
	}
	// Subnets span the region, so the one range serves every zone.
	subnets := []components.Subnet{{Use: components.PoolUse, Range: c.subnets[poolsUse].addresses}}
	for _, zone := range s.Network.Zones {
		subnets = append(subnets, components.Subnet{Zone: zone, Use: components.FixedUse, Range: c.subnets[fixedUse].addresses})
	}
	return subnets, nil
}

func (c *Cloud) findTenancy(ctx *pulumi.Context) error {
	regions, err := identity.GetRegionSubscriptions(ctx, &identity.GetRegionSubscriptionsArgs{TenancyId: c.own.TenancyID})
	if err != nil {
		return err
	}
	for _, region := range regions.RegionSubscriptions {
		if region.IsHomeRegion {
			c.homeRegion = region.RegionName
		}
	}
	found, err := identity.GetAvailabilityDomains(ctx, &identity.GetAvailabilityDomainsArgs{CompartmentId: c.own.CompartmentID})
	if err != nil {
		return err
	}
	for _, domain := range found.AvailabilityDomains {
		// Without the tenancy's prefix, as in the label that the cloud controller gives a node.
		c.domains[domain.Name[strings.Index(domain.Name, ":")+1:]] = domain.Name
	}
	if c.homeRegion == "" || len(c.domains) == 0 {
		return errors.New("the tenancy lists no home region or no availability domain")
	}
	namespace, err := objectstorage.GetNamespace(ctx, &objectstorage.GetNamespaceArgs{CompartmentId: &c.own.TenancyID})
	// IAM's names are unique in the tenancy, so this tells clusters of one name apart.
	name := "slipway-" + c.settings.Name + "-" + spec.Digest([]byte(c.region + " " + c.own.CompartmentID))[:7]
	c.bucket = ocicloud.Bucket{Name: name, Namespace: namespace.Namespace, Region: c.region, Compartment: c.own.CompartmentID}
	return err
}

// zoneOf returns the one of some zones that is meant by 2, AD-2, US-ASHBURN-AD-2 or the tenancy's own name, in any letter case.
func zoneOf(given string, zones []string) string {
	given = strings.ToUpper(strings.TrimSpace(given[strings.Index(given, ":")+1:]))
	for _, zone := range zones {
		if slices.Contains([]string{given, "AD-" + given}, zone[max(strings.LastIndex(zone, "AD-"), 0):]) || given == zone {
			return zone
		}
	}
	return ""
}

// checkZones gives a list of zones their full names.
func (c *Cloud) checkZones(key string, given, known []string, p *components.Problems) {
	for i, text := range given {
		key, zone := fmt.Sprintf("%s[%d]", key, i), zoneOf(text, known)
		if zone == "" {
			p.Add(key, text, "use %s", strings.Join(known, ", "))
		} else if slices.Contains(given[:i], zone) && !p.Has(key) {
			p.Add(key, text, "it is listed twice")
		}
		given[i] = cmp.Or(zone, text)
	}
}

func (c *Cloud) findShapes(ctx *pulumi.Context) error {
	for _, zone := range c.settings.Network.Zones {
		found, err := core.GetShapes(ctx, &core.GetShapesArgs{CompartmentId: c.own.CompartmentID, AvailabilityDomain: new(c.domains[zone])})
		if err != nil {
			return err
		}
		for _, s := range found.Shapes {
			name := strings.ToLower(s.Name)
			c.shapes[name] = cmp.Or(c.shapes[name], &shape{GetShapesShape: s})
			c.shapes[name].zones = append(c.shapes[name].zones, zone)
		}
	}
	return nil
}
