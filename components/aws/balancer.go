package aws

import (
	"fmt"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/lb"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/route53"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/firewall"
)

// The quickest health check that AWS allows.
const healthCheckSeconds, healthCheckCount = 5, 2

// Balancer implements components.Cloud.
func (c *Cloud) Balancer(ctx *pulumi.Context, name string, targets []components.Placement,
	opts ...pulumi.ResourceOption,
) (host, own pulumi.StringOutput, err error) {
	api, dns := c.settings.API, c.settings.DNS
	own, _, err = c.AddBalancer(ctx, name, BalancerArgs{api.Access, firewall.Balancer, []Listener{{api.Port, "/readyz"}}, targets}, opts)
	if err != nil || dns == nil {
		return own, own, err
	}
	host = pulumi.String("api." + dns.Name).ToStringOutput()
	if api.Access == "public" && dns.PublicZone == "" {
		host = own // the record resolves only inside the VPC
	}
	if err := c.AddZone(ctx, name, opts); err != nil {
		return host, own, err
	}
	return host, own, c.AddRecords(ctx, name, "api", own, own, opts)
}

// BalancerArgs describes a network load balancer.
type BalancerArgs struct {
	// Access is "public" or "private".
	Access    string
	Firewall  components.FirewallGroup
	Listeners []Listener
	Targets   []components.Placement
}

// Listener is a port of a balancer and of its targets, and the path there that tells their health over HTTPS.
type Listener struct {
	Port   int
	Health string
}

// AddBalancer makes a balancer, and returns its host name and the ARN of each listener's target group.
func (c *Cloud) AddBalancer(ctx *pulumi.Context, name string, args BalancerArgs,
	opts []pulumi.ResourceOption,
) (host pulumi.StringOutput, groups pulumi.StringArray, err error) {
	use := components.PoolUse
	if args.Access == "public" {
		use = components.PublicUse
	}
	// A change of access makes a second balancer, with a target group of its own, before the first is deleted.
	balancer, err := lb.NewLoadBalancer(ctx, name+"-"+args.Access, &lb.LoadBalancerArgs{
		Name: c.uniqueName(c.settings.Name, args.Access), LoadBalancerType: pulumi.String("network"), Internal: pulumi.Bool(args.Access == "private"),
		Subnets: c.subnetsFor(use), SecurityGroups: pulumi.StringArray{c.firewalls[args.Firewall]},
		EnableCrossZoneLoadBalancing: pulumi.Bool(true), Tags: c.tags("api"),
	}, opts...)
	if err != nil {
		return host, nil, err
	}
	for _, listener := range args.Listeners {
		label := args.Access + c.portSuffix(listener.Port)
		group, err := c.targetGroup(ctx, name+"-"+label, c.uniqueName(c.settings.Name, label), listener, args.Targets, opts)
		if err != nil {
			return host, nil, err
		}
		_, err = lb.NewListener(ctx, name+"-"+label, &lb.ListenerArgs{
			LoadBalancerArn: balancer.Arn, Protocol: pulumi.String("TCP"), Port: pulumi.Int(listener.Port), Tags: c.tags("api"),
			DefaultActions: lb.ListenerDefaultActionArray{lb.ListenerDefaultActionArgs{Type: pulumi.String("forward"), TargetGroupArn: group.Arn}},
		}, opts...)
		if err != nil {
			return host, nil, err
		}
		groups = append(groups, group.Arn)
	}
	return balancer.DnsName, groups, nil
}

// portSuffix tells the names of what serves another port from those of what serves the API.
func (c *Cloud) portSuffix(port int) string {
	if port == c.settings.API.Port {
		return ""
	}
	return fmt.Sprint("-", port)
}

func (c *Cloud) targetGroup(ctx *pulumi.Context, name string, cloudName pulumi.StringInput, listener Listener, targets []components.Placement,
	opts []pulumi.ResourceOption,
) (*lb.TargetGroup, error) {
	port := pulumi.Int(listener.Port)
	group, err := lb.NewTargetGroup(ctx, name, &lb.TargetGroupArgs{
		Name: cloudName, VpcId: c.vpcID, TargetType: pulumi.String("ip"), Protocol: pulumi.String("TCP"), Port: port,
		// With the client's address kept, a target that is routed to itself would time out.
		PreserveClientIp: pulumi.String("false"), DeregistrationDelay: pulumi.Int(30), Tags: c.tags("api"),
		HealthCheck: lb.TargetGroupHealthCheckArgs{
			Protocol: pulumi.String("HTTPS"), Path: pulumi.String(listener.Health), Matcher: pulumi.String("200"),
			Interval: pulumi.Int(healthCheckSeconds), Timeout: pulumi.Int(healthCheckSeconds - 1),
			HealthyThreshold: pulumi.Int(healthCheckCount), UnhealthyThreshold: pulumi.Int(healthCheckCount),
		},
	}, opts...)
	if err != nil {
		return nil, err
	}
	for _, target := range targets {
		_, err := lb.NewTargetGroupAttachment(ctx, name+"-"+target.Name,
			&lb.TargetGroupAttachmentArgs{TargetGroupArn: group.Arn, TargetId: pulumi.String(target.Address.String()), Port: port}, opts...)
		if err != nil {
			return nil, err
		}
	}
	return group, nil
}

// AddZone makes the private zone of the settings.
func (c *Cloud) AddZone(ctx *pulumi.Context, name string, opts []pulumi.ResourceOption) error {
	dns := c.settings.DNS
	zone, err := route53.NewZone(ctx, name+"-"+dns.Name, &route53.ZoneArgs{
		Name: pulumi.String(dns.Name), Tags: c.tags("dns"),
		Vpcs: route53.ZoneVpcArray{route53.ZoneVpcArgs{VpcId: c.vpcID, VpcRegion: pulumi.String(c.region)}},
	}, opts...)
	if err == nil {
		c.privateZoneID = zone.ZoneId
	}
	return err
}

// AddRecords points a name below the zone at one host for the VPC and, unless public is nil or there is no public zone,
// at another for the world. It uses CNAMEs, which unlike aliases work in every partition.
func (c *Cloud) AddRecords(ctx *pulumi.Context, name, label string, private, public pulumi.StringInput, opts []pulumi.ResourceOption) error {
	dns := c.settings.DNS
	add := func(kind string, zone, host pulumi.StringInput) error {
		_, err := route53.NewRecord(ctx, name+"-"+kind+"-"+dns.Name, &route53.RecordArgs{
			ZoneId: zone, Name: pulumi.String(label + "." + dns.Name), Type: pulumi.String("CNAME"), Ttl: pulumi.Int(60), Records: pulumi.StringArray{host},
		}, opts...)
		return err
	}
	if err := add("private", c.privateZoneID, private); err != nil || public == nil || dns.PublicZone == "" {
		return err
	}
	return add("public", pulumi.String(c.publicZoneID), public)
}
