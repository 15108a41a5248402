// Package bastion binds the Bastion service.
package bastion

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components/oci/sdk"
	"github.com/slipway/slipway/internal/bind"
)

// Bastion is a managed way into a private subnet.
type Bastion struct {
	pulumi.CustomResourceState
	PrivateEndpointIpAddress pulumi.StringOutput `pulumi:"privateEndpointIpAddress"`
}

// NewBastion registers a Bastion.
var NewBastion = bind.NewResource[Bastion, BastionArgs](sdk.Plugin, "oci:Bastion/bastion:Bastion")

// BastionArgs are the inputs of a Bastion.
type BastionArgs struct {
	CompartmentId             pulumi.StringInput      `pulumi:"compartmentId"`
	Name                      pulumi.StringPtrInput   `pulumi:"name"`
	FreeformTags              pulumi.StringMapInput   `pulumi:"freeformTags"`
	BastionType               pulumi.StringInput      `pulumi:"bastionType"`
	TargetSubnetId            pulumi.StringInput      `pulumi:"targetSubnetId"`
	ClientCidrBlockAllowLists pulumi.StringArrayInput `pulumi:"clientCidrBlockAllowLists"`
}
