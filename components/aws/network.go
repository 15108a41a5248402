package aws

import (
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/bind"
)

const anywhere = "0.0.0.0/0"

// balancerRoles steer the load balancers of Services, and keep them off the fixed addresses.
var balancerRoles = map[components.Use]string{
	components.PublicUse: "kubernetes.io/role/elb", components.PoolUse: "kubernetes.io/role/internal-elb",
}

// network makes a new VPC.
type network struct {
	*Cloud
	ctx  *pulumi.Context
	name string
	opts []pulumi.ResourceOption

	gateway      *ec2.InternetGateway
	tables       pulumi.StringArray
	natAddresses pulumi.StringArray
}

// Network implements components.Cloud.
func (c *Cloud) Network(ctx *pulumi.Context, name string, opts ...pulumi.ResourceOption) (pulumi.Map, error) {
	n := &network{Cloud: c, ctx: ctx, name: name, opts: opts, natAddresses: pulumi.StringArray{}}
	if c.own.VPC == nil {
		for _, step := range []func() error{n.addSubnets, n.addPublicRoutes, n.addZoneRoutes, n.addEndpoints} {
			if err := step(); err != nil {
				return nil, err
			}
		}
	}
	subnets := pulumi.Map{}
	for _, subnet := range c.subnets {
		subnets[string(subnet.Use)] = c.subnetsFor(subnet.Use)
	}
	return pulumi.Map{"id": c.vpcID, "subnets": subnets, "natAddresses": n.natAddresses}, nil
}

func (n *network) addSubnets() error {
	vpc, err := ec2.NewVpc(n.ctx, n.name, &ec2.VpcArgs{
		CidrBlock: pulumi.String(n.settings.Network.CIDR.String()), EnableDnsHostnames: pulumi.Bool(true), Tags: n.tags("vpc"),
	}, n.opts...)
	if err != nil {
		return err
	}
	n.vpcID = vpc.ID()
	for _, planned := range n.subnets {
		label := string(planned.Use) + "-" + planned.Zone
		tags := n.tags(label)
		if role, ok := balancerRoles[planned.Use]; ok {
			tags[role] = pulumi.String("1")
		}
		subnet, err := ec2.NewSubnet(n.ctx, n.name+"-"+label, &ec2.SubnetArgs{
			VpcId: n.vpcID, AvailabilityZone: pulumi.String(planned.Zone), CidrBlock: pulumi.String(planned.Range.String()), Tags: n.findable(tags),
		}, n.opts...)
		if err != nil {
			return err
		}
		n.subnetIDs[place{planned.Use, planned.Zone}] = subnet.ID()
	}
	return nil
}

// addTable makes a route table for some subnets, with a default route unless that is nil.
func (n *network) addTable(label string, out *ec2.RouteArgs, subnets ...place) error {
	table, err := ec2.NewRouteTable(n.ctx, n.name+"-"+label, &ec2.RouteTableArgs{VpcId: n.vpcID, Tags: n.tags(label)}, n.opts...)
	if err != nil {
		return err
	}
	n.tables = append(n.tables, table.ID())
	for _, subnet := range subnets {
		_, err := ec2.NewRouteTableAssociation(n.ctx, n.name+"-"+string(subnet.use)+"-"+subnet.zone,
			&ec2.RouteTableAssociationArgs{RouteTableId: table.ID(), SubnetId: n.subnetIDs[subnet]}, n.opts...)
		if err != nil {
			return err
		}
	}
	if out != nil {
		out.RouteTableId, out.DestinationCidrBlock = table.ID(), pulumi.String(anywhere)
		_, err = ec2.NewRoute(n.ctx, n.name+"-"+label, out, n.opts...)
	}
	return err
}

func (n *network) addPublicRoutes() (err error) {
	if n.settings.Network.Airgapped {
		return nil
	}
	n.gateway, err = ec2.NewInternetGateway(n.ctx, n.name, &ec2.InternetGatewayArgs{VpcId: n.vpcID, Tags: n.tags("internet")}, n.opts...)
	if err != nil {
		return err
	}
	var subnets []place
	for _, zone := range n.settings.Network.Zones {
		subnets = append(subnets, place{components.PublicUse, zone})
	}
	return n.addTable("public", &ec2.RouteArgs{GatewayId: n.gateway.ID()}, subnets...)
}

// addZoneRoutes gives the machines' subnets a table per zone, so that changing aws.nat changes only routes.
func (n *network) addZoneRoutes() (err error) {
	var nat *ec2.NatGateway
	for _, zone := range n.settings.Network.Zones {
		var out *ec2.RouteArgs
		switch {
		case n.settings.Network.PublicMachines:
			out = &ec2.RouteArgs{GatewayId: n.gateway.ID()}
		case n.own.makesNAT(n.settings):
			if nat == nil || n.own.NAT != "single" {
				if nat, err = n.addNAT(zone); err != nil {
					return err
				}
			}
			out = &ec2.RouteArgs{NatGatewayId: nat.ID()}
		}
		if err := n.addTable(zone, out, place{components.FixedUse, zone}, place{components.PoolUse, zone}); err != nil {
			return err
		}
	}
	return nil
}

func (n *network) addNAT(zone string) (*ec2.NatGateway, error) {
	label := "nat-" + zone
	address, err := ec2.NewEip(n.ctx, n.name+"-"+label, &ec2.EipArgs{Domain: pulumi.String("vpc"), Tags: n.tags(label)}, n.opts...)
	if err != nil {
		return nil, err
	}
	n.natAddresses = append(n.natAddresses, address.PublicIp)
	return ec2.NewNatGateway(n.ctx, n.name+"-"+label, &ec2.NatGatewayArgs{
		AllocationId: address.AllocationId, SubnetId: n.subnetIDs[place{components.PublicUse, zone}], Tags: n.tags(label),
	}, bind.With(n.opts, bind.After(n.gateway))...)
}
