package openshift

import (
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/aws"
	"github.com/slipway/slipway/internal/bind"
	awscloud "github.com/slipway/slipway/internal/cloud/aws"
	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/openshift"
	"github.com/slipway/slipway/internal/spec"
)

// addIdentity makes what machines and operators act as, and the image.
func (b *builder) addIdentity() (err error) {
	opts, id := b.cluster.Child(b.identity), b.set.InfraID
	if b.image, err = b.base.CopyImage(b.ctx, "coreos", "coreos", b.set.Image, b.set.ImageRegion, opts); err != nil {
		return err
	}
	rights := id.ApplyT(func(id string) string { return b.masterPolicy(id).String() })
	if b.masterProfile, _, err = b.base.AddRole(b.ctx, "master", "master", rights, opts); err != nil {
		return err
	}
	if b.workerProfile, _, err = b.base.AddRole(b.ctx, "worker", "worker", pulumi.String(b.workerPolicy().String()), opts); err != nil {
		return err
	}
	// It is too long to be the user's inline policy.
	policy, err := iam.NewPolicy(b.ctx, "operators", &iam.PolicyArgs{
		Name: pulumi.String(b.base.ID), Tags: b.base.Tags("operators"),
		Policy: pulumi.StringArray{id, b.workerProfile.Name}.ToStringArrayOutput().ApplyT(func(names []string) string {
			return b.operatorPolicy(names[0], names[1]).String()
		}),
	}, opts...)
	if err == nil {
		_, err = iam.NewUserPolicyAttachment(b.ctx, "operators", &iam.UserPolicyAttachmentArgs{User: b.user.Name, PolicyArn: policy.Arn}, opts...)
	}
	return err
}

// addBalancers makes the internal balancer, which alone serves the machine configs, the public one if there is one, and their records.
func (b *builder) addBalancers() (err error) {
	opts, masters := b.cluster.Child(b.controlPlane, b.vpc, b.firewall), b.Machines[spec.ControlPlaneGroup]
	api, configs := aws.Listener{Port: apiPort, Health: "/readyz"}, aws.Listener{Port: configPort, Health: "/healthz"}
	inner, groups, err := b.base.AddBalancer(b.ctx, "api",
		aws.BalancerArgs{Access: "private", Firewall: aws.InternalBalancer, Listeners: []aws.Listener{api, configs}, Targets: masters}, opts)
	if err != nil {
		return err
	}
	if b.balancer, b.targetGroups = inner, groups; b.public() {
		b.balancer, groups, err = b.base.AddBalancer(b.ctx, "api",
			aws.BalancerArgs{Access: "public", Firewall: firewall.Balancer, Listeners: []aws.Listener{api}, Targets: masters}, opts)
		b.targetGroups = append(b.targetGroups, groups...)
	}
	if err == nil {
		err = b.base.AddZone(b.ctx, "zone", opts)
	}
	if err == nil {
		err = b.base.AddRecords(b.ctx, "api", "api", inner, b.balancer, opts)
	}
	if err == nil {
		err = b.base.AddRecords(b.ctx, "api-int", "api-int", inner, nil, opts)
	}
	return err
}

// addMasters makes them follow the sweep, so that a destroy ends them first and nothing makes again what is swept.
func (b *builder) addMasters() error {
	sweep, err := b.register(openshift.SweepToken, "sweep", openshift.Sweep{ID: b.base.ID, Region: b.base.Region},
		pulumi.Map{"infraId": b.set.InfraID, "metadata": b.set.Metadata}, b.cluster.Child(b.controlPlane, b.vpc, b.firewall, b.identity))
	if err != nil {
		return err
	}
	// A master updates its own system, so a new copy of the image is no reason to replace all three.
	opts := append(b.cluster.Child(b.controlPlane, sweep), pulumi.DeleteBeforeReplace(true), pulumi.IgnoreChanges([]string{"ami", "associatePublicIpAddress"}))
	for _, at := range b.Machines[spec.ControlPlaneGroup] {
		in := b.base.Instance(b.Settings.ControlPlane.Shape, at)
		in.Ami, in.IamInstanceProfile, in.VpcSecurityGroupIds, in.UserData = b.image.ID(), b.masterProfile.Name, b.base.Groups(masterGroups...), b.set.Master
		instance, err := ec2.NewInstance(b.ctx, at.Name, in, opts...)
		if err != nil {
			return err
		}
		b.masters = append(b.masters, pulumi.StringMap{
			"name": pulumi.String(at.Name), "role": pulumi.String(spec.ControlPlaneGroup), "pool": pulumi.String(""), "zone": pulumi.String(at.Zone),
			"id": instance.ID().ToStringOutput(), "privateIp": instance.PrivateIp, "publicIp": instance.PublicIp,
		})
	}
	return nil
}

// addBootstrap gives the machine the place that a fourth master would have in the first zone.
func (b *builder) addBootstrap() error {
	tags := pulumi.All(b.base.Tags("bootstrap"), b.set.InfraID).ApplyT(func(all []any) map[string]string {
		tags := all[0].(map[string]string)
		tags[awscloud.KubernetesTag(all[1].(string))] = "owned"
		return tags
	})
	first := b.Machines[spec.ControlPlaneGroup][0].Address
	machine, err := bind.Inputs(awscloud.Temporary{Hardware: b.base.Hardware(b.Settings.ControlPlane.Shape), Address: first.Next().Next().Next().String()},
		pulumi.Map{
			"image": b.image.ID(), "rootDevice": b.image.RootDeviceName, "subnet": b.base.Subnets(components.FixedUse)[0],
			"profile": b.masterProfile.Name, "groups": b.base.Groups(masterGroups...), "targetGroups": b.targetGroups, "tags": tags,
		})
	if err != nil {
		return err
	}
	b.bootstrap, err = b.register(openshift.BootstrapToken, "bootstrap", openshift.Bootstrap{Region: b.base.Region, Egress: b.egress()}, pulumi.Map{
		"infraId": b.set.InfraID, "generated": b.set.Generated, "ignition": b.set.Bootstrap, "kubeconfig": b.set.Kubeconfig,
		"release": b.set.Release, "repository": b.mirror, "machine": machine,
	}, b.cluster.Child(b.running, b.controlPlane))
	return err
}

// addWorkers hands the pools to the cluster's Machine API, which also approves their nodes' certificates.
func (b *builder) addWorkers() error {
	s := b.Settings
	ranges := b.vpc.Details["natAddresses"].(pulumi.StringArray).ToStringArrayOutput().ApplyT(func(made []string) []string {
		return b.ingressFrom(append(made, b.natAddresses...))
	})
	configured, err := b.register(openshift.ConfigurationToken, "configuration",
		openshift.Configuration{Airgapped: s.Network.Airgapped && b.own.Proxy == "", Region: b.base.Region, Zones: s.Network.Zones, Tags: s.Tags, Pools: b.pools},
		pulumi.Map{
			"kubeconfig": b.set.Kubeconfig, "keys": b.keys, "ingressFrom": ranges, "infraId": b.set.InfraID, "image": b.image.ID(),
			"profile": b.workerProfile.Name, "groups": b.base.Groups(workerGroups...), "subnets": b.base.Subnets(components.PoolUse),
		}, b.cluster.Child(b.running, b.bootstrap))
	if err != nil {
		return err
	}
	return b.base.AddRecords(b.ctx, "apps", "*.apps", configured.Router, configured.Router, b.cluster.Child(b.running))
}
