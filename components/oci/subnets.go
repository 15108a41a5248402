package oci

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/oci/sdk/core"
	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/internal/spec"
)

// use says what a subnet is for.
type use string

const (
	fixedUse use = "fixed"
	poolsUse use = "pools"
	// publicUse is for a public API and edge machines, and internalUse for a private API and the bastion.
	publicUse   use = "public"
	internalUse use = "internal"
	// servicesUse is for the load balancers that the cloud controller makes.
	servicesUse use = "services"
)

type subnet struct {
	addresses netip.Prefix
	// public says that it may have public addresses.
	public bool
	id     pulumi.StringInput
}

// planSubnets gives the upper half of a new VCN to pools, and a sixteenth to each other use.
func (c *Cloud) planSubnets(p *components.Problems) {
	network := &c.settings.Network
	network.CIDR = cmp.Or(network.CIDR, components.DefaultCIDR)
	if bits := network.CIDR.Bits(); !p.Has("network.cidr") && (bits < 16 || bits > 22) {
		p.Add("network.cidr", network.CIDR, "use a /16 to a /22")
	}
	if p.Has("network.cidr") {
		return
	}
	c.subnets = map[use]*subnet{
		fixedUse:    {addresses: spec.Part(network.CIDR, 4, 0), public: network.PublicMachines},
		internalUse: {addresses: spec.Part(network.CIDR, 4, 2)},
		servicesUse: {addresses: spec.Part(network.CIDR, 4, 3), public: !network.Airgapped},
		poolsUse:    {addresses: spec.Part(network.CIDR, 1, 1), public: network.PublicMachines},
	}
	if !network.Airgapped {
		c.subnets[publicUse] = &subnet{addresses: spec.Part(network.CIDR, 4, 1), public: true}
	}
}

// etcdAddress is that of etcd's balancer: the last that the fixed subnet has, so that etcd's certificate can name it beforehand.
func (c *Cloud) etcdAddress() netip.Addr {
	fixed := c.subnets[fixedUse].addresses
	return spec.Host(fixed, spec.Size(fixed)-2)
}

// findVCN takes the address plan from the user's VCN and subnets.
func (c *Cloud) findVCN(ctx *pulumi.Context, p *components.Problems) {
	own, network := c.own.VCN, &c.settings.Network
	if !checkOCID("oci.vcn.id", own.ID, "vcn", p) {
		return
	}
	vcn, err := core.LookupVcn(ctx, &core.LookupVcnArgs{VcnId: own.ID})
	if err != nil {
		p.Add("oci.vcn.id", own.ID, "it must be a VCN in %s (%s)", c.region, bind.Reason(err))
		return
	}
	c.vcnID = pulumi.String(own.ID)
	c.noteCompartment(vcn.CompartmentId)

	needsPublic := c.settings.API.Access == "public" && *c.own.APIBalancer
	for _, pool := range c.settings.NodePools {
		needsPublic = needsPublic || pool.Edge
	}
	c.findSubnet(ctx, "oci.vcn.subnet", own.Subnet, poolsUse, network.PublicMachines, p)
	c.findSubnet(ctx, "oci.vcn.fixedSubnet", own.FixedSubnet, fixedUse, network.PublicMachines, p)
	if own.PublicSubnet != "" || needsPublic {
		c.findSubnet(ctx, "oci.vcn.publicSubnet", own.PublicSubnet, publicUse, true, p)
	}
	if own.ServiceSubnet != "" {
		c.findSubnet(ctx, "oci.vcn.serviceSubnet", own.ServiceSubnet, servicesUse, false, p)
	}
	if p.Has("oci.vcn", "network.cidr") {
		return
	}
	c.subnets[internalUse] = c.subnets[poolsUse]
	for _, text := range vcn.CidrBlocks {
		if block, _ := netip.ParsePrefix(text); block.Overlaps(c.subnets[fixedUse].addresses) { // what does not parse overlaps nothing
			network.CIDR = cmp.Or(network.CIDR, block)
		}
	}
	for key, s := range settings.Sorted(map[string]*subnet{"oci.vcn.subnet": c.subnets[poolsUse], "oci.vcn.fixedSubnet": c.subnets[fixedUse]}) {
		if !network.CIDR.Contains(s.addresses.Addr()) {
			p.Say(key, "has the range "+s.addresses.String(), "that lies outside %s; set slipway:network.cidr to one that holds both of the machines' subnets", network.CIDR)
		}
	}
}

func (c *Cloud) findSubnet(ctx *pulumi.Context, key, id string, u use, public bool, p *components.Problems) {
	if !checkOCID(key, id, "subnet", p) {
		return
	}
	found, err := core.LookupSubnet(ctx, &core.LookupSubnetArgs{SubnetId: id})
	addresses, _ := netip.ParsePrefix(found.CidrBlock) // an IPv6-only subnet has none
	switch {
	case err != nil:
		p.Add(key, id, "it must be a subnet in %s (%s)", c.region, bind.Reason(err))
	case found.VcnId != c.own.VCN.ID:
		p.Add(key, id, "it lies in another VCN, %s", found.VcnId)
	case found.AvailabilityDomain != "" || !addresses.IsValid():
		p.Add(key, id, "it must span the region and have an IPv4 range")
	case public && found.ProhibitPublicIpOnVnic:
		p.Add(key, id, "it is private, and this cluster needs public addresses in it")
	default:
		c.subnets[u] = &subnet{addresses: addresses, public: !found.ProhibitPublicIpOnVnic, id: pulumi.String(id)}
		c.noteCompartment(found.CompartmentId)
	}
}

func (c *Cloud) noteCompartment(id string) {
	if id != c.own.CompartmentID && !slices.Contains(c.networkCompartments, id) {
		c.networkCompartments = append(c.networkCompartments, id)
	}
}
