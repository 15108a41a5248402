package oci

import (
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/oci/sdk/core"
	"github.com/slipway/slipway/internal/bind"
	ocicloud "github.com/slipway/slipway/internal/cloud/oci"
	"github.com/slipway/slipway/internal/resource"
)

// drainSeconds is how long a pool that shrinks holds a machine for its drain. The provider waits an hour for the pool.
const drainSeconds = 3000

// Pool implements components.Cloud. With counts per zone it makes an instance pool for each, and the id lists them all.
func (c *Cloud) Pool(ctx *pulumi.Context, name string, args *components.PoolArgs, opts ...pulumi.ResourceOption) (id pulumi.StringOutput, err error) {
	g := c.groups[args.Group]
	opts = bind.With(opts, bind.After(g.policy))
	configuration, err := c.configuration(ctx, name, args.GroupArgs, opts)
	if err != nil {
		return id, err
	}
	type share struct {
		suffix string
		zones  []string
		size   int
	}
	shares := []share{{"", g.zones, args.Count}}
	if len(g.PerZone) > 0 {
		// A zone keeps its instance pool when it has no machines, so that the last are drained like any others.
		shares = nil
		for _, zone := range c.settings.Network.Zones {
			shares = append(shares, share{"." + zone, []string{zone}, g.countIn(zone, args.Count)})
		}
	}
	poolOpts := opts
	if g.scales {
		poolOpts = bind.With(opts, pulumi.IgnoreChanges([]string{"size"}))
	}
	var ids pulumi.StringArray
	for _, s := range shares {
		pool, err := core.NewInstancePool(ctx, name+s.suffix, &core.InstancePoolArgs{
			CompartmentId: c.compartment(), DisplayName: c.displayName(string(g.name) + s.suffix), FreeformTags: c.tags(),
			InstanceConfigurationId: configuration.ID(), Size: pulumi.Int(s.size), PlacementConfigurations: c.placements(s.zones), LifecycleManagement: holdForDrain(),
		}, poolOpts...)
		if err != nil {
			return id, err
		}
		ids = append(ids, pool.ID())
	}
	// OCI leaves a pool's members as they are when its configuration changes.
	_, err = bind.Register(ctx, resource.OCIMembersToken, name, resource.OCIMembers{Group: g.name, Unavailable: args.Unavailable},
		pulumi.Map{"store": c.storeURL, "pools": ids, "configuration": configuration.ID()}, opts...)
	return ids.ToStringArrayOutput().ApplyT(func(ids []string) string { return strings.Join(ids, ",") }).(pulumi.StringOutput), err
}

// placements names fault domains only where there is one zone, since a pool fails to grow if one that it names is full.
func (c *Cloud) placements(zones []string) (all core.InstancePoolPlacementConfigurationArray) {
	for _, zone := range zones {
		placement := core.InstancePoolPlacementConfigurationArgs{
			AvailabilityDomain: pulumi.String(c.domains[zone]),
			PrimaryVnicSubnets: &core.InstancePoolPlacementConfigurationPrimaryVnicSubnetsArgs{SubnetId: c.subnets[poolsUse].id},
		}
		if len(zones) == 1 {
			placement.FaultDomains = pulumi.ToStringArray(faultDomains)
		}
		all = append(all, placement)
	}
	return all
}

// holdForDrain has the pool wait for the control plane before it ends a machine.
func holdForDrain() *core.InstancePoolLifecycleManagementArgs {
	discard := pulumi.String(ocicloud.DiscardVolumes)
	return &core.InstancePoolLifecycleManagementArgs{LifecycleActions: &core.InstancePoolLifecycleManagementLifecycleActionsArgs{
		PreTermination: &core.InstancePoolLifecycleManagementLifecycleActionsPreTerminationArgs{
			IsEnabled: pulumi.Bool(true), Timeout: pulumi.Int(drainSeconds),
			OnTimeout: &core.InstancePoolLifecycleManagementLifecycleActionsPreTerminationOnTimeoutArgs{PreserveBlockVolumeMode: discard, PreserveBootVolumeMode: discard},
		},
	}}
}

func (c *Cloud) configuration(ctx *pulumi.Context, name string, args components.GroupArgs, opts []pulumi.ResourceOption) (*core.InstanceConfiguration, error) {
	g := c.groups[args.Group]
	h := g.hardware
	launch := &core.InstanceConfigurationInstanceDetailsLaunchDetailsArgs{
		CompartmentId: c.compartment(), FreeformTags: c.tags(), DefinedTags: c.definedTags(g), Shape: pulumi.String(h.Name), Metadata: c.metadata(args, ""),
		SourceDetails: &core.InstanceConfigurationInstanceDetailsLaunchDetailsSourceDetailsArgs{
			SourceType: pulumi.String("image"), ImageId: g.image,
			BootVolumeSizeInGbs: pulumi.String(strconv.Itoa(h.diskGiB)), BootVolumeVpusPerGb: pulumi.String(h.diskUnits),
		},
		CreateVnicDetails: &core.InstanceConfigurationInstanceDetailsLaunchDetailsCreateVnicDetailsArgs{
			SubnetId: c.subnets[poolsUse].id, NsgIds: g.firewalls, AssignPublicIp: pulumi.Bool(c.settings.Network.PublicMachines),
		},
		InstanceOptions: &core.InstanceConfigurationInstanceDetailsLaunchDetailsInstanceOptionsArgs{AreLegacyImdsEndpointsDisabled: pulumi.Bool(true)},
	}
	if ocpus, memory, nvmes := h.flexible(); ocpus != nil {
		launch.ShapeConfig = &core.InstanceConfigurationInstanceDetailsLaunchDetailsShapeConfigArgs{Ocpus: ocpus, MemoryInGbs: memory, Nvmes: nvmes}
	}
	details := &core.InstanceConfigurationInstanceDetailsArgs{InstanceType: pulumi.String("compute"), LaunchDetails: launch}
	if g.VolumeGiB > 0 {
		details.BlockVolumes = core.InstanceConfigurationInstanceDetailsBlockVolumeArray{core.InstanceConfigurationInstanceDetailsBlockVolumeArgs{
			CreateDetails: &core.InstanceConfigurationInstanceDetailsBlockVolumeCreateDetailsArgs{
				CompartmentId: c.compartment(), SizeInGbs: pulumi.String(strconv.Itoa(g.VolumeGiB)), DefinedTags: c.definedTags(g),
			},
			AttachDetails: &core.InstanceConfigurationInstanceDetailsBlockVolumeAttachDetailsArgs{
				Type: pulumi.String("paravirtualized"), Device: pulumi.String(ocicloud.WorkerDevice),
			},
		}}
	}
	return core.NewInstanceConfiguration(ctx, name, &core.InstanceConfigurationArgs{
		CompartmentId: c.compartment(), DisplayName: c.displayName(string(g.name)), FreeformTags: c.tags(), InstanceDetails: details,
	}, opts...)
}
