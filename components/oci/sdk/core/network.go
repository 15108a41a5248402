// Package core binds Networking, Compute and Block Volume.
package core

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components/oci/sdk"
	"github.com/slipway/slipway/internal/bind"
)

// Vcn is a virtual cloud network.
type Vcn struct{ pulumi.CustomResourceState }

// NewVcn registers a Vcn.
var NewVcn = bind.NewResource[Vcn, VcnArgs](sdk.Plugin, "oci:Core/vcn:Vcn")

// VcnArgs are the inputs of a Vcn.
type VcnArgs struct {
	CompartmentId pulumi.StringInput      `pulumi:"compartmentId"`
	DisplayName   pulumi.StringPtrInput   `pulumi:"displayName"`
	FreeformTags  pulumi.StringMapInput   `pulumi:"freeformTags"`
	CidrBlocks    pulumi.StringArrayInput `pulumi:"cidrBlocks"`
	DnsLabel      pulumi.StringPtrInput   `pulumi:"dnsLabel"`
}

// Subnet is a subnet, which spans its region.
type Subnet struct{ pulumi.CustomResourceState }

// NewSubnet registers a Subnet.
var NewSubnet = bind.NewResource[Subnet, SubnetArgs](sdk.Plugin, "oci:Core/subnet:Subnet")

// SubnetArgs are the inputs of a Subnet.
type SubnetArgs struct {
	CompartmentId          pulumi.StringInput      `pulumi:"compartmentId"`
	DisplayName            pulumi.StringPtrInput   `pulumi:"displayName"`
	FreeformTags           pulumi.StringMapInput   `pulumi:"freeformTags"`
	VcnId                  pulumi.StringInput      `pulumi:"vcnId"`
	CidrBlock              pulumi.StringPtrInput   `pulumi:"cidrBlock"`
	DnsLabel               pulumi.StringPtrInput   `pulumi:"dnsLabel"`
	ProhibitPublicIpOnVnic pulumi.BoolPtrInput     `pulumi:"prohibitPublicIpOnVnic"`
	RouteTableId           pulumi.StringPtrInput   `pulumi:"routeTableId"`
	SecurityListIds        pulumi.StringArrayInput `pulumi:"securityListIds"`
}

// InternetGateway is the way in and out for public addresses.
type InternetGateway struct{ pulumi.CustomResourceState }

// NewInternetGateway registers an InternetGateway.
var NewInternetGateway = bind.NewResource[InternetGateway, InternetGatewayArgs](sdk.Plugin, "oci:Core/internetGateway:InternetGateway")

// InternetGatewayArgs are the inputs of an InternetGateway.
type InternetGatewayArgs struct {
	CompartmentId pulumi.StringInput    `pulumi:"compartmentId"`
	DisplayName   pulumi.StringPtrInput `pulumi:"displayName"`
	FreeformTags  pulumi.StringMapInput `pulumi:"freeformTags"`
	VcnId         pulumi.StringInput    `pulumi:"vcnId"`
}

// NatGateway is the way out for private addresses.
type NatGateway struct {
	pulumi.CustomResourceState
	NatIp pulumi.StringOutput `pulumi:"natIp"`
}

// NewNatGateway registers a NatGateway.
var NewNatGateway = bind.NewResource[NatGateway, NatGatewayArgs](sdk.Plugin, "oci:Core/natGateway:NatGateway")

// NatGatewayArgs are the inputs of a NatGateway.
type NatGatewayArgs struct {
	CompartmentId pulumi.StringInput    `pulumi:"compartmentId"`
	DisplayName   pulumi.StringPtrInput `pulumi:"displayName"`
	FreeformTags  pulumi.StringMapInput `pulumi:"freeformTags"`
	VcnId         pulumi.StringInput    `pulumi:"vcnId"`
}

// ServiceGateway is the private way to Oracle's services.
type ServiceGateway struct{ pulumi.CustomResourceState }

// NewServiceGateway registers a ServiceGateway.
var NewServiceGateway = bind.NewResource[ServiceGateway, ServiceGatewayArgs](sdk.Plugin, "oci:Core/serviceGateway:ServiceGateway")

// ServiceGatewayArgs are the inputs of a ServiceGateway.
type ServiceGatewayArgs struct {
	CompartmentId pulumi.StringInput         `pulumi:"compartmentId"`
	DisplayName   pulumi.StringPtrInput      `pulumi:"displayName"`
	FreeformTags  pulumi.StringMapInput      `pulumi:"freeformTags"`
	VcnId         pulumi.StringInput         `pulumi:"vcnId"`
	Services      ServiceGatewayServiceArray `pulumi:"services"`
}

// ServiceGatewayServiceArgs is what a gateway leads to.
type ServiceGatewayServiceArgs struct {
	ServiceId pulumi.StringInput `pulumi:"serviceId"`
}

// ServiceGatewayServiceArray is a list of them.
type ServiceGatewayServiceArray []ServiceGatewayServiceArgs

// RouteTable is the routes of some subnets.
type RouteTable struct{ pulumi.CustomResourceState }

// NewRouteTable registers a RouteTable.
var NewRouteTable = bind.NewResource[RouteTable, RouteTableArgs](sdk.Plugin, "oci:Core/routeTable:RouteTable")

// RouteTableArgs are the inputs of a RouteTable.
type RouteTableArgs struct {
	CompartmentId pulumi.StringInput       `pulumi:"compartmentId"`
	DisplayName   pulumi.StringPtrInput    `pulumi:"displayName"`
	FreeformTags  pulumi.StringMapInput    `pulumi:"freeformTags"`
	VcnId         pulumi.StringInput       `pulumi:"vcnId"`
	RouteRules    RouteTableRouteRuleArray `pulumi:"routeRules"`
}

// RouteTableRouteRuleArgs is a route.
type RouteTableRouteRuleArgs struct {
	Destination     pulumi.StringPtrInput `pulumi:"destination"`
	DestinationType pulumi.StringPtrInput `pulumi:"destinationType"`
	NetworkEntityId pulumi.StringInput    `pulumi:"networkEntityId"`
}

// RouteTableRouteRuleArray is a list of them.
type RouteTableRouteRuleArray []RouteTableRouteRuleArgs

// PublicIp is a public address.
type PublicIp struct {
	pulumi.CustomResourceState
	IpAddress pulumi.StringOutput `pulumi:"ipAddress"`
}

// NewPublicIp registers a PublicIp.
var NewPublicIp = bind.NewResource[PublicIp, PublicIpArgs](sdk.Plugin, "oci:Core/publicIp:PublicIp")

// PublicIpArgs are the inputs of a PublicIp.
type PublicIpArgs struct {
	CompartmentId pulumi.StringInput    `pulumi:"compartmentId"`
	DisplayName   pulumi.StringPtrInput `pulumi:"displayName"`
	FreeformTags  pulumi.StringMapInput `pulumi:"freeformTags"`
	Lifetime      pulumi.StringInput    `pulumi:"lifetime"`
	PrivateIpId   pulumi.StringPtrInput `pulumi:"privateIpId"`
}
