package oci

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/oci/sdk/networkloadbalancer"
	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/spec"
)

const healthCheckSeconds, healthCheckRetries = 5, 2

// balancer passes one TCP port on as it is, so TLS runs from the client to the target.
type balancer struct {
	label    string
	subnet   use
	firewall components.FirewallGroup
	// address is empty where OCI picks it, and readyPath where a connection is the health check.
	address, readyPath string
	port               int
	targets            []components.Placement
}

// Balancer implements components.Cloud.
func (c *Cloud) Balancer(ctx *pulumi.Context, name string, targets []components.Placement,
	opts ...pulumi.ResourceOption,
) (host, own pulumi.StringOutput, err error) {
	if c.own.EtcdBalancer != nil {
		_, err = c.addBalancer(ctx, name+"-etcd", balancer{
			label: "etcd", subnet: fixedUse, firewall: etcdBalancer, address: c.etcdAddress().String(), port: spec.EtcdClientPort, targets: c.etcdMembers,
		}, opts)
	}
	if err != nil || !*c.own.APIBalancer {
		return c.firstAPIServer, c.firstAPIServer, err
	}
	api := c.settings.API
	b := balancer{label: "api", subnet: internalUse, firewall: firewall.Balancer, readyPath: "/readyz", port: api.Port, targets: targets}
	if api.Access == "public" {
		b.subnet = publicUse
	}
	// A change of access makes a second balancer before the first is deleted.
	own, err = c.addBalancer(ctx, name+"-"+api.Access, b, opts)
	return own, own, err
}

func (c *Cloud) addBalancer(ctx *pulumi.Context, name string, b balancer, opts []pulumi.ResourceOption) (address pulumi.StringOutput, err error) {
	public, port := b.subnet == publicUse, pulumi.Int(b.port)
	made, err := networkloadbalancer.NewNetworkLoadBalancer(ctx, name, &networkloadbalancer.NetworkLoadBalancerArgs{
		CompartmentId: c.compartment(), DisplayName: c.displayName(b.label), FreeformTags: c.tags(), SubnetId: c.subnets[b.subnet].id,
		IsPrivate: pulumi.Bool(!public), AssignedPrivateIpv4: bind.Optional(b.address), NetworkSecurityGroupIds: pulumi.StringArray{c.firewalls[b.firewall]},
	}, opts...)
	if err != nil {
		return address, err
	}
	check := &networkloadbalancer.BackendSetHealthCheckerArgs{
		Protocol: pulumi.String("TCP"), Port: port, Retries: pulumi.Int(healthCheckRetries),
		IntervalInMillis: pulumi.Int(healthCheckSeconds * 1000), TimeoutInMillis: pulumi.Int(3000),
	}
	if b.readyPath != "" {
		check.Protocol, check.UrlPath, check.ReturnCode = pulumi.String("HTTPS"), pulumi.String(b.readyPath), pulumi.Int(200)
	}
	set, err := networkloadbalancer.NewBackendSet(ctx, name, &networkloadbalancer.BackendSetArgs{
		NetworkLoadBalancerId: made.ID(), Name: pulumi.String(b.label), Policy: pulumi.String("FIVE_TUPLE"), HealthChecker: check,
		// By default a target would see the client's address, which its rules do not let in, and could not be its own client.
		IsPreserveSource: pulumi.Bool(false),
	}, opts...)
	if err != nil {
		return address, err
	}
	for _, target := range b.targets {
		_, err := networkloadbalancer.NewBackend(ctx, name+"-"+target.Name, &networkloadbalancer.BackendArgs{
			NetworkLoadBalancerId: made.ID(), BackendSetName: set.Name, IpAddress: pulumi.String(target.Address.String()), Port: port,
		}, opts...)
		if err != nil {
			return address, err
		}
	}
	_, err = networkloadbalancer.NewListener(ctx, name, &networkloadbalancer.ListenerArgs{
		NetworkLoadBalancerId: made.ID(), Name: pulumi.String(b.label), DefaultBackendSetName: set.Name, Protocol: pulumi.String("TCP"), Port: port,
	}, opts...)
	return made.IpAddresses.ApplyT(func(all []networkloadbalancer.NetworkLoadBalancerIpAddress) (string, error) {
		for _, a := range all {
			if a.IpAddress != nil && public == (a.IsPublic != nil && *a.IsPublic) {
				return *a.IpAddress, nil
			}
		}
		return "", errors.New("load balancer " + name + " has no address")
	}).(pulumi.StringOutput), err
}
