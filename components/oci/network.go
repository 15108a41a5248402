package oci

import (
	"errors"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components/oci/sdk/bastion"
	"github.com/slipway/slipway/components/oci/sdk/core"
	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/settings"
)

const anywhere = "0.0.0.0/0"

// network makes a new VCN.
type network struct {
	*Cloud
	ctx  *pulumi.Context
	name string
	opts []pulumi.ResourceOption

	// tables holds the route table of public subnets, and that of private ones.
	tables       map[bool]pulumi.StringInput
	natAddresses pulumi.StringArray
}

// Network implements components.Cloud.
func (c *Cloud) Network(ctx *pulumi.Context, name string, opts ...pulumi.ResourceOption) (pulumi.Map, error) {
	n := &network{Cloud: c, ctx: ctx, name: name, opts: opts, tables: map[bool]pulumi.StringInput{}, natAddresses: pulumi.StringArray{}}
	if c.own.VCN == nil {
		for _, step := range []func() error{n.addVCN, n.addPublicRoutes, n.addPrivateRoutes, n.addSubnets} {
			if err := step(); err != nil {
				return nil, err
			}
		}
	}
	c.resolveConfig(c.describeToKubernetes())
	subnets := pulumi.StringMap{}
	for u, s := range c.subnets {
		subnets[string(u)] = s.id
	}
	details := pulumi.Map{"id": c.vcnID, "subnets": subnets, "natAddresses": n.natAddresses}
	if c.own.EtcdBalancer != nil {
		details["etcdBalancer"] = pulumi.String(c.etcdAddress().String())
	}
	if c.own.Bastion == nil {
		return details, nil
	}
	made, err := n.addBastion()
	if err != nil {
		return nil, err
	}
	c.bastionAddress = made.PrivateEndpointIpAddress
	details["bastion"] = pulumi.StringMap{"id": made.ID(), "address": c.bastionAddress}
	return details, nil
}

func (n *network) addVCN() error {
	label := strings.ReplaceAll(n.settings.Name, "-", "")
	vcn, err := core.NewVcn(n.ctx, n.name, &core.VcnArgs{
		CompartmentId: n.compartment(), DisplayName: n.displayName("vcn"), FreeformTags: n.tags(),
		CidrBlocks: pulumi.StringArray{pulumi.String(n.settings.Network.CIDR.String())}, DnsLabel: pulumi.String(label[:min(len(label), 15)]),
	}, n.opts...)
	if err == nil {
		n.vcnID = vcn.ID()
	}
	return err
}

func route(destination, kind string, gateway pulumi.StringInput) core.RouteTableRouteRuleArgs {
	return core.RouteTableRouteRuleArgs{Destination: pulumi.String(destination), DestinationType: pulumi.String(kind), NetworkEntityId: gateway}
}

func (n *network) addTable(label string, public bool, routes core.RouteTableRouteRuleArray) error {
	table, err := core.NewRouteTable(n.ctx, n.name+"-"+label, &core.RouteTableArgs{
		CompartmentId: n.compartment(), DisplayName: n.displayName(label), FreeformTags: n.tags(), VcnId: n.vcnID, RouteRules: routes,
	}, n.opts...)
	if err == nil {
		n.tables[public] = table.ID()
	}
	return err
}

// addPublicRoutes has none to the service gateway, which OCI allows in no table with an internet gateway.
func (n *network) addPublicRoutes() error {
	if n.settings.Network.Airgapped {
		return nil
	}
	gateway, err := core.NewInternetGateway(n.ctx, n.name, &core.InternetGatewayArgs{
		CompartmentId: n.compartment(), DisplayName: n.displayName("internet"), FreeformTags: n.tags(), VcnId: n.vcnID,
	}, n.opts...)
	if err != nil {
		return err
	}
	return n.addTable("public", true, core.RouteTableRouteRuleArray{route(anywhere, "CIDR_BLOCK", gateway.ID())})
}

func (n *network) addPrivateRoutes() error {
	found, err := core.GetServices(n.ctx, &core.GetServicesArgs{})
	if err != nil {
		return err
	}
	i := slices.IndexFunc(found.Services, func(s core.GetServicesService) bool { return strings.HasPrefix(s.CidrBlock, "all-") })
	if i < 0 {
		return errors.New(n.region + " offers no service gateway to all of Oracle's services")
	}
	services, err := core.NewServiceGateway(n.ctx, n.name, &core.ServiceGatewayArgs{
		CompartmentId: n.compartment(), DisplayName: n.displayName("services"), FreeformTags: n.tags(), VcnId: n.vcnID,
		Services: core.ServiceGatewayServiceArray{core.ServiceGatewayServiceArgs{ServiceId: pulumi.String(found.Services[i].Id)}},
	}, n.opts...)
	if err != nil {
		return err
	}
	routes := core.RouteTableRouteRuleArray{route(found.Services[i].CidrBlock, "SERVICE_CIDR_BLOCK", services.ID())}
	if network := n.settings.Network; !network.Airgapped && !network.PublicMachines {
		nat, err := core.NewNatGateway(n.ctx, n.name, &core.NatGatewayArgs{
			CompartmentId: n.compartment(), DisplayName: n.displayName("nat"), FreeformTags: n.tags(), VcnId: n.vcnID,
		}, n.opts...)
		if err != nil {
			return err
		}
		routes, n.natAddresses = append(routes, route(anywhere, "CIDR_BLOCK", nat.ID())), pulumi.StringArray{nat.NatIp}
	}
	return n.addTable("private", false, routes)
}

// addSubnets gives each a security list of its own, since the VCN's default one opens SSH to the world.
// The lists let nothing in until the cloud controller opens them for a Service.
func (n *network) addSubnets() error {
	for u, planned := range settings.Sorted(n.subnets) {
		name := n.name + "-" + string(u)
		rules := &core.SecurityListArgs{CompartmentId: n.compartment(), DisplayName: n.displayName(string(u)), FreeformTags: n.tags(), VcnId: n.vcnID}
		if u == internalUse {
			// A bastion cannot be in a network security group.
			rules.EgressSecurityRules = core.SecurityListEgressSecurityRuleArray{core.SecurityListEgressSecurityRuleArgs{
				Destination: pulumi.String(n.settings.Network.CIDR.String()), Protocol: pulumi.String(tcp),
			}}
		}
		list, err := core.NewSecurityList(n.ctx, name, rules, bind.With(n.opts, pulumi.IgnoreChanges([]string{"ingressSecurityRules", "egressSecurityRules"}))...)
		if err != nil {
			return err
		}
		made, err := core.NewSubnet(n.ctx, name, &core.SubnetArgs{
			CompartmentId: n.compartment(), DisplayName: n.displayName(string(u)), FreeformTags: n.tags(), VcnId: n.vcnID,
			CidrBlock: pulumi.String(planned.addresses.String()), DnsLabel: pulumi.String(u), ProhibitPublicIpOnVnic: pulumi.Bool(!planned.public),
			RouteTableId: n.tables[planned.public], SecurityListIds: pulumi.StringArray{list.ID()},
		}, n.opts...)
		if err != nil {
			return err
		}
		planned.id = made.ID()
	}
	return nil
}

func (n *network) addBastion() (*bastion.Bastion, error) {
	var clients pulumi.StringArray
	for _, allowed := range n.own.Bastion.AllowFrom {
		clients = append(clients, pulumi.String(allowed.String()))
	}
	return bastion.NewBastion(n.ctx, n.name, &bastion.BastionArgs{
		// Its name takes only letters and digits.
		CompartmentId: n.compartment(), Name: pulumi.String(strings.ReplaceAll(n.bucket.Name, "-", "")), FreeformTags: n.tags(),
		BastionType: pulumi.String("STANDARD"), TargetSubnetId: n.subnets[internalUse].id, ClientCidrBlockAllowLists: clients,
	}, n.opts...)
}
