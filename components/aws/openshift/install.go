package openshift

import (
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/openshift"
)

// mirrorRepository ends the name of the repository in ECR.
const mirrorRepository = "release"

// result is any of the provider's resources for OpenShift. Install has all these outputs but the last.
type result struct {
	pulumi.CustomResourceState
	InfraID     pulumi.StringOutput `pulumi:"infraId"`
	Generated   pulumi.StringOutput `pulumi:"generated"`
	Release     pulumi.StringOutput `pulumi:"release"`
	Image       pulumi.StringOutput `pulumi:"image"`
	ImageRegion pulumi.StringOutput `pulumi:"imageRegion"`
	Metadata    pulumi.StringOutput `pulumi:"metadata"`
	Bootstrap   pulumi.StringOutput `pulumi:"bootstrap"`
	Master      pulumi.StringOutput `pulumi:"master"`
	Kubeconfig  pulumi.StringOutput `pulumi:"kubeconfig"`
	Password    pulumi.StringOutput `pulumi:"password"`
	Router      pulumi.StringOutput `pulumi:"router"`
}

// register adds a resource of the provider. Those of its plain inputs that may hold the user's secrets are made secret.
func (b *builder) register(token, name string, plain any, late pulumi.Map, opts []pulumi.ResourceOption) (*result, error) {
	inputs, err := bind.Inputs(plain, late)
	if err != nil {
		return nil, err
	}
	for _, key := range []string{"pullSecret", "proxy", "fixed"} {
		if value, ok := inputs[key]; ok {
			inputs[key] = pulumi.ToSecret(value)
		}
	}
	var r result
	return &r, b.ctx.RegisterResource(token, name, inputs, &r, append(opts, pulumi.AdditionalSecretOutputs(openshift.SecretOutputs))...)
}

// addUser makes the IAM user that the installer and then the cluster's operators act as, so that the keys of
// whoever runs Pulumi never reach the cluster, and may be temporary.
func (b *builder) addUser() (err error) {
	opts := b.cluster.Child(b.installer)
	b.user, err = iam.NewUser(b.ctx, "operators", &iam.UserArgs{Name: pulumi.String(b.base.ID), Tags: b.base.Tags("operators")}, opts...)
	if err != nil {
		return err
	}
	rights, err := iam.NewUserPolicy(b.ctx, "operators", &iam.UserPolicyArgs{
		User: b.user.Name, Name: pulumi.String("slipway"), Policy: pulumi.String(b.lookPolicy().String()),
	}, opts...)
	if err != nil {
		return err
	}
	key, err := iam.NewAccessKey(b.ctx, "operators", &iam.AccessKeyArgs{User: b.user.Name}, b.cluster.Child(b.installer, rights)...)
	if err == nil {
		b.keys = pulumi.ToSecret(pulumi.StringMap{"accessKey": key.ID().ToStringOutput(), "secretKey": key.Secret})
	}
	return err
}

// addInstall precedes all that costs money, so a config that the installer refuses has made nothing of that.
func (b *builder) addInstall() (err error) {
	s, opts := b.Settings, b.cluster.Child(b.installer)
	in := openshift.Install{
		Fixed: b.fixed(), Distribution: b.distribution, Public: b.public(), Region: b.base.Region, OwnImage: b.own.Image,
		Architecture: b.base.Architecture(s.ControlPlane.Shape), Zones: s.Network.Zones, Masters: b.base.Hardware(s.ControlPlane.Shape), Tags: s.Tags,
		Machines: s.Network.CIDR.String(), Pods: s.Network.PodCIDR.String(), Services: s.Network.ServiceCIDR.String(),
		IngressFrom: b.ingressFrom(nil), PullSecret: b.own.PullSecret, Mirrors: b.own.Mirrors, ECR: b.ecr, Egress: b.egress(),
	}
	if in.Name, in.BaseDomain = b.names(); b.base.Partition == "aws" {
		in.CopyFrom = "us-east-1"
	}
	for _, pool := range b.pools {
		in.Workers += pool.Count
	}
	if vpc := b.base.Own.VPC; vpc != nil {
		in.Subnets, in.PublicSubnets = vpc.Subnets, vpc.PublicSubnets
	}
	late := pulumi.Map{"keys": b.keys}
	if b.cluster.SSHPublicKey != nil {
		late["sshKey"] = b.cluster.SSHPublicKey
	}
	if b.ecr {
		if b.mirror, err = b.base.AddMirror(b.ctx, "mirror", mirrorRepository, opts); err != nil {
			return err
		}
		late["mirrors"] = pulumi.StringArray{b.mirror}
	}
	if b.set, err = b.register(openshift.InstallToken, "install", in, late, opts); err != nil {
		return err
	}
	b.cluster.GuardWith(b.set)
	b.base.Share(b.set.InfraID)
	return nil
}

// egress keeps from the proxy what it may not be able to reach, or need not.
func (plan *Plan) egress() openshift.Egress {
	e := plan.own.egress()
	if e.Proxy == "" {
		return e
	}
	direct := slices.Clone(e.NoProxy)
	if !plan.public() {
		direct = append(direct, "."+plan.Settings.DNS.Name)
	}
	if suffix := "." + plan.base.Region + "." + plan.base.Domain; plan.base.Own.VPC == nil {
		// A name with no dot before it stands for itself and all below it.
		if direct = append(direct, "s3"+suffix); plan.Settings.Network.Airgapped {
			direct = append(direct, "ec2"+suffix, "elasticloadbalancing"+suffix, "ecr"+suffix)
		}
	}
	e.NoProxy = slices.Compact(slices.Sorted(slices.Values(direct)))
	return e
}
