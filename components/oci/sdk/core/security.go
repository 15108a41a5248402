package core

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components/oci/sdk"
	"github.com/slipway/slipway/internal/bind"
)

// SecurityList is the rules of some subnets.
type SecurityList struct{ pulumi.CustomResourceState }

// NewSecurityList registers a SecurityList.
var NewSecurityList = bind.NewResource[SecurityList, SecurityListArgs](sdk.Plugin, "oci:Core/securityList:SecurityList")

// SecurityListArgs are the inputs of a SecurityList.
type SecurityListArgs struct {
	CompartmentId       pulumi.StringInput                  `pulumi:"compartmentId"`
	DisplayName         pulumi.StringPtrInput               `pulumi:"displayName"`
	FreeformTags        pulumi.StringMapInput               `pulumi:"freeformTags"`
	VcnId               pulumi.StringInput                  `pulumi:"vcnId"`
	EgressSecurityRules SecurityListEgressSecurityRuleArray `pulumi:"egressSecurityRules"`
}

// SecurityListEgressSecurityRuleArgs is a rule that lets connections out.
type SecurityListEgressSecurityRuleArgs struct {
	Destination pulumi.StringInput `pulumi:"destination"`
	Protocol    pulumi.StringInput `pulumi:"protocol"`
}

// SecurityListEgressSecurityRuleArray is a list of them.
type SecurityListEgressSecurityRuleArray []SecurityListEgressSecurityRuleArgs

// NetworkSecurityGroup is a set of VNICs with the same rules.
type NetworkSecurityGroup struct{ pulumi.CustomResourceState }

// NewNetworkSecurityGroup registers a NetworkSecurityGroup.
var NewNetworkSecurityGroup = bind.NewResource[NetworkSecurityGroup, NetworkSecurityGroupArgs](sdk.Plugin, "oci:Core/networkSecurityGroup:NetworkSecurityGroup")

// NetworkSecurityGroupArgs are the inputs of a NetworkSecurityGroup.
type NetworkSecurityGroupArgs struct {
	CompartmentId pulumi.StringInput    `pulumi:"compartmentId"`
	DisplayName   pulumi.StringPtrInput `pulumi:"displayName"`
	FreeformTags  pulumi.StringMapInput `pulumi:"freeformTags"`
	VcnId         pulumi.StringInput    `pulumi:"vcnId"`
}

// NetworkSecurityGroupSecurityRule is one rule of a group.
type NetworkSecurityGroupSecurityRule struct{ pulumi.CustomResourceState }

// NewNetworkSecurityGroupSecurityRule registers a NetworkSecurityGroupSecurityRule.
var NewNetworkSecurityGroupSecurityRule = bind.NewResource[NetworkSecurityGroupSecurityRule, NetworkSecurityGroupSecurityRuleArgs](sdk.Plugin, "oci:Core/networkSecurityGroupSecurityRule:NetworkSecurityGroupSecurityRule")

// NetworkSecurityGroupSecurityRuleArgs are the inputs of a NetworkSecurityGroupSecurityRule.
type NetworkSecurityGroupSecurityRuleArgs struct {
	NetworkSecurityGroupId pulumi.StringInput                               `pulumi:"networkSecurityGroupId"`
	Direction              pulumi.StringInput                               `pulumi:"direction"`
	Protocol               pulumi.StringInput                               `pulumi:"protocol"`
	Description            pulumi.StringPtrInput                            `pulumi:"description"`
	Source                 pulumi.StringPtrInput                            `pulumi:"source"`
	SourceType             pulumi.StringPtrInput                            `pulumi:"sourceType"`
	Destination            pulumi.StringPtrInput                            `pulumi:"destination"`
	DestinationType        pulumi.StringPtrInput                            `pulumi:"destinationType"`
	TcpOptions             *NetworkSecurityGroupSecurityRuleTcpOptionsArgs  `pulumi:"tcpOptions"`
	UdpOptions             *NetworkSecurityGroupSecurityRuleUdpOptionsArgs  `pulumi:"udpOptions"`
	IcmpOptions            *NetworkSecurityGroupSecurityRuleIcmpOptionsArgs `pulumi:"icmpOptions"`
}

// NetworkSecurityGroupSecurityRuleTcpOptionsArgs is the TCP part of a rule.
type NetworkSecurityGroupSecurityRuleTcpOptionsArgs struct {
	DestinationPortRange *NetworkSecurityGroupSecurityRuleTcpOptionsDestinationPortRangeArgs `pulumi:"destinationPortRange"`
}

// NetworkSecurityGroupSecurityRuleTcpOptionsDestinationPortRangeArgs is a range of ports.
type NetworkSecurityGroupSecurityRuleTcpOptionsDestinationPortRangeArgs struct {
	Min pulumi.IntInput `pulumi:"min"`
	Max pulumi.IntInput `pulumi:"max"`
}

// NetworkSecurityGroupSecurityRuleUdpOptionsArgs is the UDP part of a rule.
type NetworkSecurityGroupSecurityRuleUdpOptionsArgs struct {
	DestinationPortRange *NetworkSecurityGroupSecurityRuleUdpOptionsDestinationPortRangeArgs `pulumi:"destinationPortRange"`
}

// NetworkSecurityGroupSecurityRuleUdpOptionsDestinationPortRangeArgs is a range of ports.
type NetworkSecurityGroupSecurityRuleUdpOptionsDestinationPortRangeArgs struct {
	Min pulumi.IntInput `pulumi:"min"`
	Max pulumi.IntInput `pulumi:"max"`
}

// NetworkSecurityGroupSecurityRuleIcmpOptionsArgs is the ICMP part of a rule.
type NetworkSecurityGroupSecurityRuleIcmpOptionsArgs struct {
	Type pulumi.IntInput    `pulumi:"type"`
	Code pulumi.IntPtrInput `pulumi:"code"`
}
