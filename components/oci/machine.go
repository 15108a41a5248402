package oci

import (
	"fmt"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/oci/sdk/core"
	"github.com/slipway/slipway/internal/bind"
	ocicloud "github.com/slipway/slipway/internal/cloud/oci"
	"github.com/slipway/slipway/internal/spec"
)

// A private address, a host name and a volume each have one holder at a time.
var oneHolder = pulumi.DeleteBeforeReplace(true)

// flexible returns the inputs that size a flexible shape, which are all nil for another.
func (h hardware) flexible() (ocpus, memory pulumi.Float64PtrInput, nvmes pulumi.IntPtrInput) {
	if h.ocpus > 0 {
		ocpus, memory = pulumi.Float64(h.ocpus), pulumi.Float64(h.memoryGiB)
	}
	if h.nvmes() > 0 {
		nvmes = pulumi.Int(h.nvmes())
	}
	return ocpus, memory, nvmes
}

// Machine implements components.Cloud.
func (c *Cloud) Machine(ctx *pulumi.Context, name string, args *components.MachineArgs, opts ...pulumi.ResourceOption) (*components.Machine, error) {
	g := c.groups[args.Group]
	i, err := strconv.Atoi(args.Name[len(g.name)+1:])
	if err != nil {
		return nil, err
	}
	instance, err := c.instance(ctx, name, args, i, opts)
	if err != nil {
		return nil, err
	}
	m := &components.Machine{Resource: instance, ID: instance.ID().ToStringOutput(), PrivateIP: instance.PrivateIp, PublicIP: instance.PublicIp}
	m.Zone = g.places[i]
	if g.name == spec.ControlPlaneGroup && i == 0 {
		c.firstAPIServer = map[string]pulumi.StringOutput{"public": m.PublicIP, "private": m.PrivateIP}[c.settings.API.Access]
		if err := c.addExpiry(ctx, instance, name+"-store", opts); err != nil {
			return nil, err
		}
	}
	switch {
	case args.EtcdVolumeGiB > 0:
		c.etcdMembers = append(c.etcdMembers, args.Placement)
		err = c.addVolume(ctx, name, args.Name, m, args.EtcdVolumeGiB, ocicloud.EtcdDevice, opts)
	case g.VolumeGiB > 0:
		err = c.addVolume(ctx, name, args.Name, m, g.VolumeGiB, ocicloud.WorkerDevice, opts)
	}
	if err == nil && args.Edge {
		err = c.addPublicAddress(ctx, name, args.Name, m, opts)
	}
	return m, err
}

func (c *Cloud) instance(ctx *pulumi.Context, name string, args *components.MachineArgs, i int, opts []pulumi.ResourceOption) (*core.Instance, error) {
	g, tags := c.groups[args.Group], c.tags()
	h := g.hardware
	tags[ocicloud.MachineTag] = pulumi.String(args.Name)
	vnic := &core.InstanceCreateVnicDetailsArgs{NsgIds: g.firewalls, AssignPublicIp: pulumi.String(strconv.FormatBool(c.settings.Network.PublicMachines && !args.Edge))}
	home := publicUse
	if args.Address.IsValid() {
		home, vnic.PrivateIp = fixedUse, pulumi.String(args.Address.String())
	}
	if vnic.SubnetId = c.subnets[home].id; c.own.VCN == nil { // the user's subnets may have no DNS label
		vnic.HostnameLabel = pulumi.String(args.Name)
	}
	in := &core.InstanceArgs{
		CompartmentId: c.compartment(), DisplayName: c.displayName(args.Name), FreeformTags: tags, DefinedTags: c.definedTags(g),
		AvailabilityDomain: pulumi.String(c.domains[g.places[i]]), FaultDomain: pulumi.String(g.faultDomain(i)),
		Shape: pulumi.String(h.Name), Metadata: c.metadata(args.GroupArgs, args.Name), CreateVnicDetails: vnic,
		SourceDetails: &core.InstanceSourceDetailsArgs{
			SourceType: pulumi.String("image"), SourceId: g.image,
			BootVolumeSizeInGbs: pulumi.String(strconv.Itoa(h.diskGiB)), BootVolumeVpusPerGb: pulumi.String(h.diskUnits),
		},
		InstanceOptions: &core.InstanceInstanceOptionsArgs{AreLegacyImdsEndpointsDisabled: pulumi.Bool(true)},
	}
	if ocpus, memory, nvmes := h.flexible(); ocpus != nil {
		in.ShapeConfig = &core.InstanceShapeConfigArgs{Ocpus: ocpus, MemoryInGbs: memory, Nvmes: nvmes}
	}
	// The metadata names the image, the shape and the disks' sizes.
	gate, err := args.Gate(pulumi.Map{
		"metadata": in.Metadata, "ocpus": pulumi.Int(h.ocpus), "memoryGiB": pulumi.Int(h.memoryGiB), "diskUnits": pulumi.String(h.diskUnits),
		"zone": in.AvailabilityDomain, "faultDomain": in.FaultDomain, "subnet": vnic.SubnetId, "address": pulumi.String(args.Address.String()),
	})
	if err != nil {
		return nil, err
	}
	// A tenancy's default tags are added to the defined ones.
	return core.NewInstance(ctx, name, in, bind.With(opts, bind.After(gate, g.policy), oneHolder, pulumi.IgnoreChanges([]string{"definedTags"}))...)
}

// addVolume gives a machine a block volume that outlives it.
func (c *Cloud) addVolume(ctx *pulumi.Context, name, machine string, m *components.Machine, gib int, device string, opts []pulumi.ResourceOption) error {
	volume, err := core.NewVolume(ctx, name, &core.VolumeArgs{
		CompartmentId: c.compartment(), DisplayName: c.displayName(machine + "-data"), FreeformTags: c.tags(),
		AvailabilityDomain: pulumi.String(c.domains[m.Zone]), SizeInGbs: pulumi.String(strconv.Itoa(gib)),
	}, opts...)
	if err != nil {
		return err
	}
	m.Resource, err = core.NewVolumeAttachment(ctx, name, &core.VolumeAttachmentArgs{
		AttachmentType: pulumi.String("paravirtualized"), InstanceId: m.ID, VolumeId: volume.ID(), Device: pulumi.String(device),
	}, bind.With(opts, oneHolder)...)
	return err
}

// addPublicAddress reserves one, which is assigned to the OCID of the machine's private address.
func (c *Cloud) addPublicAddress(ctx *pulumi.Context, name, machine string, m *components.Machine, opts []pulumi.ResourceOption) error {
	private := pulumi.StringArray{c.subnets[publicUse].id, m.PrivateIP}.ToStringArrayOutput().ApplyT(func(at []string) (string, error) {
		found, err := core.GetPrivateIps(ctx, &core.GetPrivateIpsArgs{SubnetId: &at[0], IpAddress: &at[1]})
		if err != nil {
			return "", err
		} else if len(found.PrivateIps) == 0 {
			return "", fmt.Errorf("%s no longer has the address %s; run pulumi up --refresh", machine, at[1])
		}
		return found.PrivateIps[0].Id, nil
	}).(pulumi.StringOutput)
	address, err := core.NewPublicIp(ctx, name, &core.PublicIpArgs{
		CompartmentId: c.compartment(), DisplayName: c.displayName(machine), FreeformTags: c.tags(), Lifetime: pulumi.String("RESERVED"), PrivateIpId: private,
	}, bind.With(opts, bind.After(m.Resource))...)
	if err == nil {
		m.Resource, m.PublicIP = address, address.IpAddress
	}
	return err
}
