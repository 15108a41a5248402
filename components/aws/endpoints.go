package aws

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/firewall"
)

// addEndpoints leads S3's traffic past NAT, and gives an air-gapped network the services that machines call.
func (n *network) addEndpoints() error {
	if err := n.addEndpoint("s3", "Gateway", &ec2.VpcEndpointArgs{RouteTableIds: n.tables}); err != nil || !n.settings.Network.Airgapped {
		return err
	}
	const endpoints components.FirewallGroup = "endpoints"
	if _, err := n.addSecurityGroup(n.ctx, n.name, endpoints, n.opts); err != nil {
		return err
	}
	err := n.addRule(n.ctx, n.name, components.Flow{
		Range: n.settings.Network.CIDR, To: endpoints, Protocol: firewall.TCP, FirstPort: 443, LastPort: 443, Why: "AWS services",
	}, n.opts)
	if err != nil {
		return err
	}
	services := []string{"ec2", "ecr.api", "ecr.dkr", "elasticloadbalancing", "sts"}
	if n.foreignID == nil {
		services = append(services, "autoscaling")
	}
	if *n.own.SessionManager {
		services = append(services, "ssm", "ssmmessages")
	}
	for _, service := range services {
		err := n.addEndpoint(service, "Interface", &ec2.VpcEndpointArgs{
			SubnetIds: n.subnetsFor(components.PoolUse), SecurityGroupIds: pulumi.StringArray{n.firewalls[endpoints]}, PrivateDnsEnabled: pulumi.Bool(true),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (n *network) addEndpoint(service, kind string, args *ec2.VpcEndpointArgs) error {
	labels := strings.Split(n.domain, ".")
	slices.Reverse(labels)
	name, partitions := "com.amazonaws."+n.region+"."+service, strings.Join(labels, ".")+"."+n.region+"."+service
	// In a partition with a domain of its own, some services are named after that and some are not.
	if partitions != name {
		found, err := ec2.LookupVpcEndpointService(n.ctx, &ec2.LookupVpcEndpointServiceArgs{
			ServiceType: &kind, Filters: []ec2.GetVpcEndpointServiceFilter{{Name: "service-name", Values: []string{name, partitions}}},
		})
		if err != nil {
			return fmt.Errorf("no VPC endpoint for %s in %s: %w", service, n.region, err)
		}
		name = found.ServiceName
	}
	args.VpcId, args.ServiceName, args.VpcEndpointType, args.Tags = n.vpcID, pulumi.String(name), pulumi.String(kind), n.tags(service)
	_, err := ec2.NewVpcEndpoint(n.ctx, n.name+"-"+service, args, n.opts...)
	return err
}
