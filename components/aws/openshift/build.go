package openshift

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	awscloud "github.com/slipway/slipway/internal/cloud/aws"
	"github.com/slipway/slipway/internal/openshift"
)

// part is a component that only groups resources.
type part struct{ pulumi.ResourceState }

// builder holds what one step makes and later ones use.
type builder struct {
	*Plan
	ctx *pulumi.Context

	cluster                                    *components.BareCluster
	vpc                                        *components.Vpc
	firewall                                   *components.SecurityGroups
	installer, identity, controlPlane, running *part

	user *iam.User
	keys pulumi.Output
	// mirror is empty unless it is in ECR.
	mirror                       pulumi.StringInput
	set, bootstrap               *result
	image                        *ec2.AmiCopy
	masterProfile, workerProfile *iam.InstanceProfile
	// balancer is the one that people use.
	balancer     pulumi.StringOutput
	targetGroups pulumi.StringArray
	masters      pulumi.Array
}

// Build registers a planned cluster, and returns the stack's outputs by name.
func Build(ctx *pulumi.Context, plan *Plan) (_ pulumi.Map, err error) {
	b := &builder{Plan: plan, ctx: ctx, mirror: pulumi.String(""), installer: &part{}, identity: &part{}, controlPlane: &part{}, running: &part{}}
	if b.cluster, err = components.NewBareCluster(ctx, "cluster", plan.distribution, &components.ClusterArgs{Plan: plan.Plan}); err != nil {
		return nil, err
	}
	parts := map[string]*part{"Installer": b.installer, "Identity": b.identity, "ControlPlane": b.controlPlane, "Cluster": b.running}
	for kind, part := range parts {
		if err := ctx.RegisterComponentResource("slipway:openshift:"+kind, "openshift", part); err != nil {
			return nil, err
		}
	}
	for _, step := range []func() error{b.addUser, b.addInstall, b.addNetwork, b.addIdentity, b.addBalancers, b.addMasters, b.addBootstrap, b.addWorkers} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	// It is no part's child, so that it can follow them all.
	ready, err := b.register(openshift.ReadyToken, "ready", openshift.Ready{Protect: *b.Settings.Protect},
		pulumi.Map{"kubeconfig": b.set.Kubeconfig, "password": b.set.Password},
		b.cluster.Child(b.cluster.Cluster, b.installer, b.vpc, b.firewall, b.identity, b.controlPlane, b.running))
	if err != nil {
		return nil, err
	}
	for _, part := range parts {
		if err := ctx.RegisterResourceOutputs(part, pulumi.Map{}); err != nil {
			return nil, err
		}
	}
	return b.outputs(ready), nil
}

func (b *builder) addNetwork() (err error) {
	if b.vpc, err = components.NewVpc(b.ctx, "vpc", &components.VpcArgs{Cluster: b.cluster.Cluster}); err != nil {
		return err
	}
	b.firewall = &components.SecurityGroups{Flows: b.Flows()}
	if err := b.ctx.RegisterComponentResource("slipway:index:SecurityGroups", "firewall", b.firewall); err != nil {
		return err
	}
	if _, err := b.base.Firewall(b.ctx, "firewall", b.firewall.Flows, b.cluster.Child(b.firewall, b.vpc)...); err != nil {
		return err
	}
	// The cloud controller passes over a subnet that has only other clusters' tags.
	if own := b.base.Own.VPC; own != nil {
		key := b.set.InfraID.ApplyT(awscloud.KubernetesTag).(pulumi.StringOutput)
		for _, id := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(own.Subnets, own.PublicSubnets)))) {
			_, err := ec2.NewTag(b.ctx, "vpc-"+id, &ec2.TagArgs{ResourceId: pulumi.String(id), Key: key, Value: pulumi.String("shared")}, b.cluster.Child(b.vpc)...)
			if err != nil {
				return err
			}
		}
	}
	return b.ctx.RegisterResourceOutputs(b.firewall, pulumi.Map{})
}

func (b *builder) outputs(ready *result) pulumi.Map {
	domain := b.Settings.DNS.Name
	network := pulumi.Map{"cidr": pulumi.String(b.Settings.Network.CIDR.String()), "balancer": b.balancer}
	maps.Copy(network, b.vpc.Details)
	outputs := pulumi.Map{
		"kubeconfig": pulumi.ToSecret(ready.Kubeconfig), "kubeadminPassword": pulumi.ToSecret(b.set.Password), "infrastructureId": b.set.InfraID,
		"consoleUrl": pulumi.String("https://console-openshift-console.apps." + domain), "apiEndpoint": pulumi.Sprintf("https://api.%s:%d", domain, apiPort),
		"machines": b.masters, "network": network,
	}
	if b.ecr {
		outputs["mirror"] = b.mirror
	}
	if b.cluster.SSHPrivateKey != nil {
		outputs["sshPrivateKey"] = b.cluster.SSHPrivateKey
	}
	return outputs
}
