package core

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components/oci/sdk"
	"github.com/slipway/slipway/internal/bind"
)

// InstanceConfiguration is what a pool's instances are made from. It cannot change.
type InstanceConfiguration struct{ pulumi.CustomResourceState }

// NewInstanceConfiguration registers an InstanceConfiguration.
var NewInstanceConfiguration = bind.NewResource[InstanceConfiguration, InstanceConfigurationArgs](sdk.Plugin, "oci:Core/instanceConfiguration:InstanceConfiguration")

// InstanceConfigurationArgs are the inputs of an InstanceConfiguration.
type InstanceConfigurationArgs struct {
	CompartmentId   pulumi.StringInput                        `pulumi:"compartmentId"`
	DisplayName     pulumi.StringPtrInput                     `pulumi:"displayName"`
	FreeformTags    pulumi.StringMapInput                     `pulumi:"freeformTags"`
	InstanceDetails *InstanceConfigurationInstanceDetailsArgs `pulumi:"instanceDetails"`
}

// InstanceConfigurationInstanceDetailsArgs is an instance with its volumes.
type InstanceConfigurationInstanceDetailsArgs struct {
	InstanceType  pulumi.StringInput                                     `pulumi:"instanceType"`
	LaunchDetails *InstanceConfigurationInstanceDetailsLaunchDetailsArgs `pulumi:"launchDetails"`
	BlockVolumes  InstanceConfigurationInstanceDetailsBlockVolumeArray   `pulumi:"blockVolumes"`
}

// InstanceConfigurationInstanceDetailsLaunchDetailsArgs is the instance itself.
type InstanceConfigurationInstanceDetailsLaunchDetailsArgs struct {
	CompartmentId     pulumi.StringPtrInput                                                   `pulumi:"compartmentId"`
	FreeformTags      pulumi.StringMapInput                                                   `pulumi:"freeformTags"`
	DefinedTags       pulumi.StringMapInput                                                   `pulumi:"definedTags"`
	Shape             pulumi.StringPtrInput                                                   `pulumi:"shape"`
	Metadata          pulumi.StringMapInput                                                   `pulumi:"metadata"`
	ShapeConfig       *InstanceConfigurationInstanceDetailsLaunchDetailsShapeConfigArgs       `pulumi:"shapeConfig"`
	SourceDetails     *InstanceConfigurationInstanceDetailsLaunchDetailsSourceDetailsArgs     `pulumi:"sourceDetails"`
	CreateVnicDetails *InstanceConfigurationInstanceDetailsLaunchDetailsCreateVnicDetailsArgs `pulumi:"createVnicDetails"`
	InstanceOptions   *InstanceConfigurationInstanceDetailsLaunchDetailsInstanceOptionsArgs   `pulumi:"instanceOptions"`
}

// InstanceConfigurationInstanceDetailsLaunchDetailsShapeConfigArgs is the size of a flexible shape.
type InstanceConfigurationInstanceDetailsLaunchDetailsShapeConfigArgs struct {
	Ocpus       pulumi.Float64PtrInput `pulumi:"ocpus"`
	MemoryInGbs pulumi.Float64PtrInput `pulumi:"memoryInGbs"`
	Nvmes       pulumi.IntPtrInput     `pulumi:"nvmes"`
}

// InstanceConfigurationInstanceDetailsLaunchDetailsSourceDetailsArgs is the boot volume.
type InstanceConfigurationInstanceDetailsLaunchDetailsSourceDetailsArgs struct {
	SourceType          pulumi.StringInput    `pulumi:"sourceType"`
	ImageId             pulumi.StringPtrInput `pulumi:"imageId"`
	BootVolumeSizeInGbs pulumi.StringPtrInput `pulumi:"bootVolumeSizeInGbs"`
	BootVolumeVpusPerGb pulumi.StringPtrInput `pulumi:"bootVolumeVpusPerGb"`
}

// InstanceConfigurationInstanceDetailsLaunchDetailsCreateVnicDetailsArgs is the primary VNIC.
type InstanceConfigurationInstanceDetailsLaunchDetailsCreateVnicDetailsArgs struct {
	SubnetId       pulumi.StringPtrInput   `pulumi:"subnetId"`
	AssignPublicIp pulumi.BoolPtrInput     `pulumi:"assignPublicIp"`
	NsgIds         pulumi.StringArrayInput `pulumi:"nsgIds"`
}

// InstanceConfigurationInstanceDetailsLaunchDetailsInstanceOptionsArgs is how the metadata service answers.
type InstanceConfigurationInstanceDetailsLaunchDetailsInstanceOptionsArgs struct {
	AreLegacyImdsEndpointsDisabled pulumi.BoolPtrInput `pulumi:"areLegacyImdsEndpointsDisabled"`
}

// InstanceConfigurationInstanceDetailsBlockVolumeArgs is a volume that each instance gets.
type InstanceConfigurationInstanceDetailsBlockVolumeArgs struct {
	CreateDetails *InstanceConfigurationInstanceDetailsBlockVolumeCreateDetailsArgs `pulumi:"createDetails"`
	AttachDetails *InstanceConfigurationInstanceDetailsBlockVolumeAttachDetailsArgs `pulumi:"attachDetails"`
}

// InstanceConfigurationInstanceDetailsBlockVolumeArray is a list of them.
type InstanceConfigurationInstanceDetailsBlockVolumeArray []InstanceConfigurationInstanceDetailsBlockVolumeArgs

// InstanceConfigurationInstanceDetailsBlockVolumeCreateDetailsArgs is the volume itself.
type InstanceConfigurationInstanceDetailsBlockVolumeCreateDetailsArgs struct {
	DefinedTags   pulumi.StringMapInput `pulumi:"definedTags"`
	CompartmentId pulumi.StringPtrInput `pulumi:"compartmentId"`
	SizeInGbs     pulumi.StringPtrInput `pulumi:"sizeInGbs"`
}

// InstanceConfigurationInstanceDetailsBlockVolumeAttachDetailsArgs is the volume's place on the instance.
type InstanceConfigurationInstanceDetailsBlockVolumeAttachDetailsArgs struct {
	Type   pulumi.StringInput    `pulumi:"type"`
	Device pulumi.StringPtrInput `pulumi:"device"`
}

// InstancePool is a number of like instances.
type InstancePool struct{ pulumi.CustomResourceState }

// NewInstancePool registers an InstancePool.
var NewInstancePool = bind.NewResource[InstancePool, InstancePoolArgs](sdk.Plugin, "oci:Core/instancePool:InstancePool")

// InstancePoolArgs are the inputs of an InstancePool.
type InstancePoolArgs struct {
	CompartmentId           pulumi.StringInput                      `pulumi:"compartmentId"`
	DisplayName             pulumi.StringPtrInput                   `pulumi:"displayName"`
	FreeformTags            pulumi.StringMapInput                   `pulumi:"freeformTags"`
	InstanceConfigurationId pulumi.StringInput                      `pulumi:"instanceConfigurationId"`
	Size                    pulumi.IntInput                         `pulumi:"size"`
	PlacementConfigurations InstancePoolPlacementConfigurationArray `pulumi:"placementConfigurations"`
	LifecycleManagement     *InstancePoolLifecycleManagementArgs    `pulumi:"lifecycleManagement"`
}

// InstancePoolPlacementConfigurationArgs is a pool's share of one availability domain.
type InstancePoolPlacementConfigurationArgs struct {
	AvailabilityDomain pulumi.StringInput                                        `pulumi:"availabilityDomain"`
	FaultDomains       pulumi.StringArrayInput                                   `pulumi:"faultDomains"`
	PrimaryVnicSubnets *InstancePoolPlacementConfigurationPrimaryVnicSubnetsArgs `pulumi:"primaryVnicSubnets"`
}

// InstancePoolPlacementConfigurationArray is a list of them.
type InstancePoolPlacementConfigurationArray []InstancePoolPlacementConfigurationArgs

// InstancePoolPlacementConfigurationPrimaryVnicSubnetsArgs is the instances' subnet.
type InstancePoolPlacementConfigurationPrimaryVnicSubnetsArgs struct {
	SubnetId pulumi.StringInput `pulumi:"subnetId"`
}

// InstancePoolLifecycleManagementArgs is a pool's hooks.
type InstancePoolLifecycleManagementArgs struct {
	LifecycleActions *InstancePoolLifecycleManagementLifecycleActionsArgs `pulumi:"lifecycleActions"`
}

// InstancePoolLifecycleManagementLifecycleActionsArgs is the list of hooks.
type InstancePoolLifecycleManagementLifecycleActionsArgs struct {
	PreTermination *InstancePoolLifecycleManagementLifecycleActionsPreTerminationArgs `pulumi:"preTermination"`
}

// InstancePoolLifecycleManagementLifecycleActionsPreTerminationArgs is the wait before an instance ends.
type InstancePoolLifecycleManagementLifecycleActionsPreTerminationArgs struct {
	IsEnabled pulumi.BoolInput                                                            `pulumi:"isEnabled"`
	Timeout   pulumi.IntInput                                                             `pulumi:"timeout"`
	OnTimeout *InstancePoolLifecycleManagementLifecycleActionsPreTerminationOnTimeoutArgs `pulumi:"onTimeout"`
}

// InstancePoolLifecycleManagementLifecycleActionsPreTerminationOnTimeoutArgs is what becomes of volumes when it runs out.
type InstancePoolLifecycleManagementLifecycleActionsPreTerminationOnTimeoutArgs struct {
	PreserveBlockVolumeMode pulumi.StringInput `pulumi:"preserveBlockVolumeMode"`
	PreserveBootVolumeMode  pulumi.StringInput `pulumi:"preserveBootVolumeMode"`
}
