// Package networkloadbalancer binds the Network Load Balancer service.
package networkloadbalancer

import (
	"reflect"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components/oci/sdk"
	"github.com/slipway/slipway/internal/bind"
)

// NetworkLoadBalancer is a load balancer for TCP and UDP.
type NetworkLoadBalancer struct {
	pulumi.CustomResourceState
	IpAddresses NetworkLoadBalancerIpAddressArrayOutput `pulumi:"ipAddresses"`
}

// NewNetworkLoadBalancer registers a NetworkLoadBalancer.
var NewNetworkLoadBalancer = bind.NewResource[NetworkLoadBalancer, NetworkLoadBalancerArgs](sdk.Plugin, "oci:NetworkLoadBalancer/networkLoadBalancer:NetworkLoadBalancer")

// NetworkLoadBalancerArgs are the inputs of a NetworkLoadBalancer.
type NetworkLoadBalancerArgs struct {
	CompartmentId           pulumi.StringInput      `pulumi:"compartmentId"`
	DisplayName             pulumi.StringInput      `pulumi:"displayName"`
	FreeformTags            pulumi.StringMapInput   `pulumi:"freeformTags"`
	SubnetId                pulumi.StringInput      `pulumi:"subnetId"`
	IsPrivate               pulumi.BoolPtrInput     `pulumi:"isPrivate"`
	AssignedPrivateIpv4     pulumi.StringPtrInput   `pulumi:"assignedPrivateIpv4"`
	NetworkSecurityGroupIds pulumi.StringArrayInput `pulumi:"networkSecurityGroupIds"`
}

// NetworkLoadBalancerIpAddress is one of a balancer's addresses.
type NetworkLoadBalancerIpAddress struct {
	IpAddress *string `pulumi:"ipAddress"`
	IsPublic  *bool   `pulumi:"isPublic"`
}

// NetworkLoadBalancerIpAddressArrayOutput is a list of them, once it is known.
type NetworkLoadBalancerIpAddressArrayOutput struct{ *pulumi.OutputState }

// ElementType implements pulumi.Output.
func (NetworkLoadBalancerIpAddressArrayOutput) ElementType() reflect.Type {
	return reflect.TypeFor[[]NetworkLoadBalancerIpAddress]()
}

// BackendSet is where a listener sends connections.
type BackendSet struct {
	pulumi.CustomResourceState
	Name pulumi.StringOutput `pulumi:"name"`
}

// NewBackendSet registers a BackendSet.
var NewBackendSet = bind.NewResource[BackendSet, BackendSetArgs](sdk.Plugin, "oci:NetworkLoadBalancer/backendSet:BackendSet")

// BackendSetArgs are the inputs of a BackendSet.
type BackendSetArgs struct {
	NetworkLoadBalancerId pulumi.StringInput           `pulumi:"networkLoadBalancerId"`
	Name                  pulumi.StringPtrInput        `pulumi:"name"`
	Policy                pulumi.StringInput           `pulumi:"policy"`
	IsPreserveSource      pulumi.BoolPtrInput          `pulumi:"isPreserveSource"`
	HealthChecker         *BackendSetHealthCheckerArgs `pulumi:"healthChecker"`
}

// BackendSetHealthCheckerArgs is how backends are checked.
type BackendSetHealthCheckerArgs struct {
	Protocol         pulumi.StringInput    `pulumi:"protocol"`
	Port             pulumi.IntPtrInput    `pulumi:"port"`
	UrlPath          pulumi.StringPtrInput `pulumi:"urlPath"`
	ReturnCode       pulumi.IntPtrInput    `pulumi:"returnCode"`
	IntervalInMillis pulumi.IntPtrInput    `pulumi:"intervalInMillis"`
	TimeoutInMillis  pulumi.IntPtrInput    `pulumi:"timeoutInMillis"`
	Retries          pulumi.IntPtrInput    `pulumi:"retries"`
}

// Backend is one address and port of a set.
type Backend struct{ pulumi.CustomResourceState }

// NewBackend registers a Backend.
var NewBackend = bind.NewResource[Backend, BackendArgs](sdk.Plugin, "oci:NetworkLoadBalancer/backend:Backend")

// BackendArgs are the inputs of a Backend.
type BackendArgs struct {
	NetworkLoadBalancerId pulumi.StringInput    `pulumi:"networkLoadBalancerId"`
	BackendSetName        pulumi.StringInput    `pulumi:"backendSetName"`
	IpAddress             pulumi.StringPtrInput `pulumi:"ipAddress"`
	Port                  pulumi.IntInput       `pulumi:"port"`
}

// Listener is a port of a balancer.
type Listener struct{ pulumi.CustomResourceState }

// NewListener registers a Listener.
var NewListener = bind.NewResource[Listener, ListenerArgs](sdk.Plugin, "oci:NetworkLoadBalancer/listener:Listener")

// ListenerArgs are the inputs of a Listener.
type ListenerArgs struct {
	NetworkLoadBalancerId pulumi.StringInput    `pulumi:"networkLoadBalancerId"`
	Name                  pulumi.StringPtrInput `pulumi:"name"`
	DefaultBackendSetName pulumi.StringInput    `pulumi:"defaultBackendSetName"`
	Protocol              pulumi.StringInput    `pulumi:"protocol"`
	Port                  pulumi.IntInput       `pulumi:"port"`
}
