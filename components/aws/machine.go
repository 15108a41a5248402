package aws

import (
	"maps"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ebs"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/bind"
	awscloud "github.com/slipway/slipway/internal/cloud/aws"
)

// metadataHops keeps the answers of the metadata service, and so the role's credentials, from pods off the host's network.
const metadataHops = 1

// A private address, a volume and an Elastic IP each have one holder at a time.
var oneHolder = pulumi.DeleteBeforeReplace(true)

func (d disk) provisioned() pulumi.IntPtrInput {
	if d.iops == 0 {
		return nil
	}
	return pulumi.Int(d.iops)
}

// Machine implements components.Cloud.
func (c *Cloud) Machine(ctx *pulumi.Context, name string, args *components.MachineArgs, opts ...pulumi.ResourceOption) (*components.Machine, error) {
	volume, err := c.etcdVolume(ctx, name, args, opts)
	if err != nil {
		return nil, err
	}
	instance, err := c.instance(ctx, name, args, volume, opts)
	if err != nil {
		return nil, err
	}
	m := &components.Machine{Resource: instance, ID: instance.ID().ToStringOutput(), PrivateIP: instance.PrivateIp, PublicIP: instance.PublicIp}
	switch {
	case args.EtcdVolumeGiB > 0:
		m.Resource, err = ec2.NewVolumeAttachment(ctx, name, &ec2.VolumeAttachmentArgs{
			InstanceId: instance.ID(), VolumeId: volume, DeviceName: pulumi.String(awscloud.VolumeDevice),
			// A mounted volume does not detach.
			StopInstanceBeforeDetaching: pulumi.Bool(true),
		}, bind.With(opts, oneHolder)...)
	case args.Edge:
		err = c.addPublicAddress(ctx, name, args, m, opts)
	}
	return m, err
}

// etcdVolume returns the id of the machine's etcd volume, which is empty if it has none.
func (c *Cloud) etcdVolume(ctx *pulumi.Context, name string, args *components.MachineArgs, opts []pulumi.ResourceOption) (pulumi.StringInput, error) {
	if args.EtcdVolumeGiB == 0 {
		return pulumi.String(""), nil
	}
	volume, err := ebs.NewVolume(ctx, name, &ebs.VolumeArgs{
		AvailabilityZone: pulumi.String(args.Zone), Size: pulumi.Int(args.EtcdVolumeGiB), Type: pulumi.String("gp3"),
		Encrypted: pulumi.Bool(true), KmsKeyId: bind.Optional(c.own.KMSKey), Tags: c.tags(args.Name + "-data"),
	}, opts...)
	if err != nil {
		return nil, err
	}
	return volume.ID(), nil
}

// instanceArgs returns what a single machine is, whatever it runs.
func (c *Cloud) instanceArgs(shape components.Shape, at components.Placement) *ec2.InstanceArgs {
	d := diskOf(shape)
	in := &ec2.InstanceArgs{
		InstanceType: pulumi.String(instanceType(shape)), SubnetId: c.subnetIDs[place{components.PublicUse, at.Zone}],
		AssociatePublicIpAddress: pulumi.Bool(c.settings.Network.PublicMachines), SourceDestCheck: pulumi.Bool(*c.own.SourceDestCheck),
		// Changed in place, user data would stop the machine and then not be run.
		UserDataReplaceOnChange: pulumi.Bool(true),
		MetadataOptions: ec2.InstanceMetadataOptionsArgs{
			HttpEndpoint: pulumi.String("enabled"), HttpTokens: pulumi.String("required"), HttpPutResponseHopLimit: pulumi.Int(metadataHops),
		},
		RootBlockDevice: ec2.InstanceRootBlockDeviceArgs{
			VolumeType: pulumi.String(d.kind), VolumeSize: pulumi.Int(d.gib), Iops: d.provisioned(), DeleteOnTermination: pulumi.Bool(true),
			Encrypted: pulumi.Bool(true), KmsKeyId: bind.Optional(c.own.KMSKey), Tags: c.tags(at.Name),
		},
	}
	if at.Address.IsValid() {
		in.SubnetId, in.PrivateIp = c.subnetIDs[place{components.FixedUse, at.Zone}], pulumi.String(at.Address.String())
	}
	return in
}

func (c *Cloud) instance(ctx *pulumi.Context, name string, args *components.MachineArgs, volume pulumi.StringInput,
	opts []pulumi.ResourceOption,
) (*ec2.Instance, error) {
	g, in := c.groups[args.Group], c.instanceArgs(args.Shape, args.Placement)
	in.Ami, in.KeyName, in.IamInstanceProfile, in.VpcSecurityGroupIds = g.image, c.keyName, g.profile.Name, g.firewalls
	in.UserData, in.Tags = c.userData(args.GroupArgs, args.Name, volume), c.instanceTags(args.Group, args.Name)
	disruptive := pulumi.Map{
		"ami": in.Ami, "instanceType": in.InstanceType, "keyName": in.KeyName, "userData": in.UserData, "subnetId": in.SubnetId, "privateIp": in.PrivateIp,
	}
	maps.DeleteFunc(disruptive, func(_ string, value pulumi.Input) bool { return value == nil })
	gate, err := args.Gate(disruptive)
	if err != nil {
		return nil, err
	}
	// This reads back as whether the instance has a public address just now, and a difference would replace it with no gate.
	drift := pulumi.IgnoreChanges([]string{"associatePublicIpAddress"})
	return ec2.NewInstance(ctx, name, in, bind.With(opts, bind.After(gate, g.policy), oneHolder, drift)...)
}

func (c *Cloud) addPublicAddress(ctx *pulumi.Context, name string, args *components.MachineArgs, m *components.Machine, opts []pulumi.ResourceOption) error {
	var allocation pulumi.StringInput = pulumi.String(args.PublicAddress)
	if args.PublicAddress == "" {
		address, err := ec2.NewEip(ctx, name, &ec2.EipArgs{Domain: pulumi.String("vpc"), Tags: c.tags(args.Name)}, opts...)
		if err != nil {
			return err
		}
		allocation = address.AllocationId
	}
	association, err := ec2.NewEipAssociation(ctx, name, &ec2.EipAssociationArgs{
		// An address that serves something else is not taken from it.
		AllocationId: allocation, InstanceId: m.ID, AllowReassociation: pulumi.Bool(false),
	}, bind.With(opts, oneHolder)...)
	if err == nil {
		m.Resource, m.PublicIP = association, association.PublicIp
	}
	return err
}
