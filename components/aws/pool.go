package aws

import (
	"encoding/base64"
	"maps"
	"strconv"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/autoscaling"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/bind"
	awscloud "github.com/slipway/slipway/internal/cloud/aws"
	"github.com/slipway/slipway/internal/settings"
)

const (
	// joinSeconds is how long a new machine gets to become a working node before the group tries another.
	joinSeconds = 1800
	// drainSeconds is the longest that AWS lets a hook hold a machine in one go.
	drainSeconds = 7200
)

// Pool implements components.Cloud.
func (c *Cloud) Pool(ctx *pulumi.Context, name string, args *components.PoolArgs, opts ...pulumi.ResourceOption) (id pulumi.StringOutput, err error) {
	template, err := c.launchTemplate(ctx, name, args.GroupArgs, opts)
	if err != nil {
		return id, err
	}
	tags, groupOpts := c.tags(string(args.Group)), bind.With(opts, bind.After(c.groups[args.Group].policy))
	if args.Min < args.Max {
		groupOpts = append(groupOpts, pulumi.IgnoreChanges([]string{"desiredCapacity"}))
		tags["k8s.io/cluster-autoscaler/enabled"], tags["k8s.io/cluster-autoscaler/"+c.settings.Name] = pulumi.String("true"), pulumi.String("owned")
	}
	maps.Copy(tags, pulumi.ToStringMap(c.templateTags(string(args.Group))))
	var ownTags autoscaling.GroupTagArray
	for key, value := range settings.Sorted(tags) {
		ownTags = append(ownTags, autoscaling.GroupTagArgs{Key: pulumi.String(key), Value: value, PropagateAtLaunch: pulumi.Bool(false)})
	}
	group, err := autoscaling.NewGroup(ctx, name, &autoscaling.GroupArgs{
		Name:    c.uniqueName(c.settings.Name+"-"+string(args.Group), ""),
		MinSize: pulumi.Int(args.Min), MaxSize: pulumi.Int(args.Max), DesiredCapacity: pulumi.Int(args.Count),
		VpcZoneIdentifiers: c.subnetsFor(components.PoolUse), CapacityRebalance: pulumi.Bool(args.Spot), Tags: ownTags,
		// With $Latest the group would see no change, and start no refresh.
		LaunchTemplate: autoscaling.GroupLaunchTemplateArgs{Id: template.ID(), Version: pulumi.Sprintf("%d", template.LatestVersion)},
		InstanceRefresh: autoscaling.GroupInstanceRefreshArgs{
			Strategy: pulumi.String("Rolling"),
			Preferences: autoscaling.GroupInstanceRefreshPreferencesArgs{
				MinHealthyPercentage: pulumi.Int(100), MaxHealthyPercentage: pulumi.Int(100 + surgePercent(args)),
				InstanceWarmup: pulumi.String("30"), SkipMatching: pulumi.Bool(true),
			},
		},
		// A removed pool has been drained by then, and a destroy must not wait for a cluster that may be down.
		ForceDelete: pulumi.Bool(true),
	}, groupOpts...)
	if err != nil {
		return id, err
	}
	// The control plane ends both waits. The first keeps a refresh from trading working machines for broken ones.
	for _, hook := range []struct {
		name, transition, result string
		seconds                  int
	}{{awscloud.JoinHook, "LAUNCHING", "ABANDON", joinSeconds}, {awscloud.DrainHook, "TERMINATING", "CONTINUE", drainSeconds}} {
		_, err := autoscaling.NewLifecycleHook(ctx, name+"-"+hook.name, &autoscaling.LifecycleHookArgs{
			AutoscalingGroupName: group.Name, Name: pulumi.String(hook.name), LifecycleTransition: pulumi.String("autoscaling:EC2_INSTANCE_" + hook.transition),
			HeartbeatTimeout: pulumi.Int(hook.seconds), DefaultResult: pulumi.String(hook.result),
		}, opts...)
		if err != nil {
			return id, err
		}
	}
	return group.Name, nil
}

// surgePercent is the share of a pool that a refresh replaces at once. AWS rounds it up to whole machines.
func surgePercent(args *components.PoolArgs) int {
	return min(max(100*args.Unavailable/max(args.Max, 1), 1), 100)
}

func (c *Cloud) launchTemplate(ctx *pulumi.Context, name string, args components.GroupArgs, opts []pulumi.ResourceOption) (*ec2.LaunchTemplate, error) {
	g, d, label, yes := c.groups[args.Group], diskOf(args.Shape), string(args.Group), pulumi.String("true")
	tagged := func(kind string, tags pulumi.StringMap) ec2.LaunchTemplateTagSpecificationArgs {
		return ec2.LaunchTemplateTagSpecificationArgs{ResourceType: pulumi.String(kind), Tags: tags}
	}
	in := &ec2.LaunchTemplateArgs{
		Name: c.uniqueName(c.settings.Name+"-"+label, ""), Tags: c.tags(label),
		ImageId: g.image, InstanceType: pulumi.String(instanceType(args.Shape)), KeyName: c.keyName,
		IamInstanceProfile: ec2.LaunchTemplateIamInstanceProfileArgs{Arn: g.profile.Arn},
		UserData: c.userData(args, "", pulumi.String("")).ApplyT(func(text string) string {
			return base64.StdEncoding.EncodeToString([]byte(text))
		}).(pulumi.StringOutput),
		MetadataOptions: ec2.LaunchTemplateMetadataOptionsArgs{
			HttpEndpoint: pulumi.String("enabled"), HttpTokens: pulumi.String("required"), HttpPutResponseHopLimit: pulumi.Int(metadataHops),
		},
		NetworkInterfaces: ec2.LaunchTemplateNetworkInterfaceArray{ec2.LaunchTemplateNetworkInterfaceArgs{
			SecurityGroups: g.firewalls, DeleteOnTermination: yes,
			AssociatePublicIpAddress: pulumi.String(strconv.FormatBool(c.settings.Network.PublicMachines)),
		}},
		BlockDeviceMappings: ec2.LaunchTemplateBlockDeviceMappingArray{ec2.LaunchTemplateBlockDeviceMappingArgs{
			DeviceName: pulumi.String(c.images[c.imageQuery(args.Shape)].RootDeviceName),
			Ebs: ec2.LaunchTemplateBlockDeviceMappingEbsArgs{
				VolumeType: pulumi.String(d.kind), VolumeSize: pulumi.Int(d.gib), Iops: d.provisioned(),
				Encrypted: yes, KmsKeyId: bind.Optional(c.own.KMSKey), DeleteOnTermination: yes,
			},
		}},
		TagSpecifications: ec2.LaunchTemplateTagSpecificationArray{
			tagged("instance", c.instanceTags(args.Group, "")), tagged("volume", c.tags(label)), tagged("network-interface", c.tags(label)),
		},
	}
	if args.Spot {
		in.InstanceMarketOptions = ec2.LaunchTemplateInstanceMarketOptionsArgs{MarketType: pulumi.String("spot")}
	}
	return ec2.NewLaunchTemplate(ctx, name, in, opts...)
}
