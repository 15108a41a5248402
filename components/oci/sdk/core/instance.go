package core

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components/oci/sdk"
	"github.com/slipway/slipway/internal/bind"
)

// Instance is a single machine.
type Instance struct {
	pulumi.CustomResourceState
	PrivateIp pulumi.StringOutput `pulumi:"privateIp"`
	PublicIp  pulumi.StringOutput `pulumi:"publicIp"`
}

// NewInstance registers an Instance.
var NewInstance = bind.NewResource[Instance, InstanceArgs](sdk.Plugin, "oci:Core/instance:Instance")

// InstanceArgs are the inputs of an Instance.
type InstanceArgs struct {
	CompartmentId      pulumi.StringInput             `pulumi:"compartmentId"`
	DisplayName        pulumi.StringPtrInput          `pulumi:"displayName"`
	FreeformTags       pulumi.StringMapInput          `pulumi:"freeformTags"`
	DefinedTags        pulumi.StringMapInput          `pulumi:"definedTags"`
	AvailabilityDomain pulumi.StringInput             `pulumi:"availabilityDomain"`
	FaultDomain        pulumi.StringPtrInput          `pulumi:"faultDomain"`
	Shape              pulumi.StringPtrInput          `pulumi:"shape"`
	Metadata           pulumi.StringMapInput          `pulumi:"metadata"`
	ShapeConfig        *InstanceShapeConfigArgs       `pulumi:"shapeConfig"`
	SourceDetails      *InstanceSourceDetailsArgs     `pulumi:"sourceDetails"`
	CreateVnicDetails  *InstanceCreateVnicDetailsArgs `pulumi:"createVnicDetails"`
	InstanceOptions    *InstanceInstanceOptionsArgs   `pulumi:"instanceOptions"`
}

// InstanceShapeConfigArgs is the size of a flexible shape.
type InstanceShapeConfigArgs struct {
	Ocpus       pulumi.Float64PtrInput `pulumi:"ocpus"`
	MemoryInGbs pulumi.Float64PtrInput `pulumi:"memoryInGbs"`
	Nvmes       pulumi.IntPtrInput     `pulumi:"nvmes"`
}

// InstanceSourceDetailsArgs is the boot volume.
type InstanceSourceDetailsArgs struct {
	SourceType          pulumi.StringInput    `pulumi:"sourceType"`
	SourceId            pulumi.StringPtrInput `pulumi:"sourceId"`
	BootVolumeSizeInGbs pulumi.StringPtrInput `pulumi:"bootVolumeSizeInGbs"`
	BootVolumeVpusPerGb pulumi.StringPtrInput `pulumi:"bootVolumeVpusPerGb"`
}

// InstanceCreateVnicDetailsArgs is the primary VNIC.
type InstanceCreateVnicDetailsArgs struct {
	SubnetId       pulumi.StringPtrInput   `pulumi:"subnetId"`
	PrivateIp      pulumi.StringPtrInput   `pulumi:"privateIp"`
	AssignPublicIp pulumi.StringPtrInput   `pulumi:"assignPublicIp"`
	HostnameLabel  pulumi.StringPtrInput   `pulumi:"hostnameLabel"`
	NsgIds         pulumi.StringArrayInput `pulumi:"nsgIds"`
}

// InstanceInstanceOptionsArgs is how the metadata service answers.
type InstanceInstanceOptionsArgs struct {
	AreLegacyImdsEndpointsDisabled pulumi.BoolPtrInput `pulumi:"areLegacyImdsEndpointsDisabled"`
}

// Volume is a block volume.
type Volume struct{ pulumi.CustomResourceState }

// NewVolume registers a Volume.
var NewVolume = bind.NewResource[Volume, VolumeArgs](sdk.Plugin, "oci:Core/volume:Volume")

// VolumeArgs are the inputs of a Volume.
type VolumeArgs struct {
	CompartmentId      pulumi.StringInput    `pulumi:"compartmentId"`
	DisplayName        pulumi.StringPtrInput `pulumi:"displayName"`
	FreeformTags       pulumi.StringMapInput `pulumi:"freeformTags"`
	AvailabilityDomain pulumi.StringInput    `pulumi:"availabilityDomain"`
	SizeInGbs          pulumi.StringPtrInput `pulumi:"sizeInGbs"`
}

// VolumeAttachment is a volume's place on an instance.
type VolumeAttachment struct{ pulumi.CustomResourceState }

// NewVolumeAttachment registers a VolumeAttachment.
var NewVolumeAttachment = bind.NewResource[VolumeAttachment, VolumeAttachmentArgs](sdk.Plugin, "oci:Core/volumeAttachment:VolumeAttachment")

// VolumeAttachmentArgs are the inputs of a VolumeAttachment.
type VolumeAttachmentArgs struct {
	AttachmentType pulumi.StringInput    `pulumi:"attachmentType"`
	InstanceId     pulumi.StringInput    `pulumi:"instanceId"`
	VolumeId       pulumi.StringInput    `pulumi:"volumeId"`
	Device         pulumi.StringPtrInput `pulumi:"device"`
}
