package xen

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/lan"
	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/xo"
)

// A template's disk may have to be copied to another repository, for which the plugin's five minutes are too few.
const patience = 30 * time.Minute

// padding is in bytes. See resource.XenOrigin.
const padding = 4 << 20

var vmOptions = []pulumi.ResourceOption{
	// The plugin would accept new ones and do nothing.
	pulumi.ReplaceOnChanges([]string{"cloudConfig", "cloudNetworkConfig"}),
	// An address has one holder at a time.
	pulumi.DeleteBeforeReplace(true),
	pulumi.Timeouts(&pulumi.CustomTimeouts{Create: patience.String(), Update: patience.String()}),
}

func after(resources ...pulumi.Resource) pulumi.ResourceOption { return pulumi.DependsOn(resources) }

// Machine implements components.Cloud.
func (c *Cloud) Machine(ctx *pulumi.Context, name string, args *components.MachineArgs, opts ...pulumi.ResourceOption) (*components.Machine, error) {
	opts = slices.Clip(opts)
	origin, err := c.origin(ctx, name, args, opts)
	if err != nil {
		return nil, err
	}
	gates, err := c.gates(ctx, name, args, origin, opts)
	if err != nil {
		return nil, err
	}
	size, leased := hardwareOf(args.Shape), c.Settings.NodePools[string(args.Group)].DHCP
	label, network := c.Settings.Name+"-"+args.Name, xo.Network{ID: c.network, MAC: c.mac(args.Name)}
	if leased.IsValid() {
		network.ExpectedRange = leased.String()
	}
	memory := origin.part(func(o resource.XenOrigin) any {
		if o.Padded {
			return int64(size.memory)*xo.GiB + padding
		}
		return int64(size.memory) * xo.GiB
	})
	made, err := newVM(ctx, name, xo.VM{
		NameLabel: label, NameDescription: "Made by Slipway. Change it in the stack file.", AutoPoweron: true, Networks: []xo.Network{network},
		CPUs: size.cpus,
	}, pulumi.Map{
		// With a lower minimum, Xen would take back memory that the kubelet has promised to pods.
		"memoryMax": memory, "memoryMin": memory,

		"template":           origin.part(func(o resource.XenOrigin) any { return o.Template }),
		"hvmBootFirmware":    origin.part(func(o resource.XenOrigin) any { return cmp.Or(o.Firmware, "bios") }),
		"affinityHost":       origin.part(func(o resource.XenOrigin) any { return o.Host }),
		"tags":               origin.part(func(o resource.XenOrigin) any { return c.tags(args.Group, c.hosts[o.Host]) }),
		"disks":              origin.part(func(o resource.XenOrigin) any { return c.designs[args.Group].disksOn(o.Repositories, label) }),
		"cloudConfig":        origin.part(func(o resource.XenOrigin) any { return o.CloudConfig }),
		"cloudNetworkConfig": origin.part(func(o resource.XenOrigin) any { return o.NetworkConfig }),
	}, slices.Concat(opts, vmOptions, []pulumi.ResourceOption{after(gates...)})...)
	if err != nil {
		return nil, err
	}
	host := lan.Host{Instance: made.ID().ToStringOutput(), Architecture: c.Architecture(args.Shape)}
	if leased.IsValid() {
		if host.Address, err = lease(ctx, name, args.Name, made, leased, opts); err != nil {
			return nil, err
		}
	}
	return c.Attach(ctx, name, args, host, append(opts, after(made), c.designs[args.Group].afterFit(made))...)
}

// gates returns what holds back the changes that halt or replace a VM.
func (c *Cloud) gates(ctx *pulumi.Context, name string, args *components.MachineArgs, o origin, opts []pulumi.ResourceOption) ([]pulumi.Resource, error) {
	replacing := o.part(func(o resource.XenOrigin) any {
		return map[string]string{"template": o.Template, "configs": spec.Digest([]byte(o.CloudConfig + o.NetworkConfig))}
	})
	size, disks := hardwareOf(args.Shape), pulumi.IntMap{}
	for _, d := range c.designs[args.Group].disks {
		disks[d.name] = pulumi.Int(d.gib)
	}
	gate, err := args.Gate(pulumi.Map{"replacing": replacing, "cpus": pulumi.Int(size.cpus), "memoryGiB": pulumi.Int(size.memory), "disks": disks})
	if err != nil || args.Group != c.etcdGroup() {
		return []pulumi.Resource{gate}, err
	}
	handover, err := bind.Register(ctx, resource.XenHandoverToken, name, resource.XenHandover{Machine: args.Name},
		pulumi.Map{"store": c.store, "replacing": replacing}, append(opts, after(gate))...)
	return []pulumi.Resource{gate, handover}, err
}

// lease returns the address that DHCP gave a VM. The guest tools report others too, such as those of its bridges.
func lease(ctx *pulumi.Context, name, machine string, made *vm, leased netip.Prefix, opts []pulumi.ResourceOption) (pulumi.StringInput, error) {
	reported := made.Addresses.ApplyT(func(all []string) string {
		for _, text := range all {
			if address, _ := netip.ParseAddr(text); leased.Contains(address) {
				return text
			}
		}
		return ""
	})
	inputs, err := bind.Inputs(resource.XenLease{Machine: machine}, pulumi.Map{"vm": made.ID(), "address": reported})
	if err != nil {
		return nil, err
	}
	var kept struct {
		pulumi.CustomResourceState
		Address pulumi.StringOutput `pulumi:"address"`
	}
	err = ctx.RegisterResource(resource.XenLeaseToken, name, inputs, &kept, opts...)
	return kept.Address, err
}

func (d *design) disksOn(repositories []string, vm string) []xo.Disk {
	disks := make([]xo.Disk, len(d.disks))
	for i, k := range d.disks {
		disks[i] = xo.Disk{NameLabel: vm + "-" + k.name, Size: float64(k.gib) * xo.GiB, Repository: repositories[i]}
	}
	return disks
}

// afterFit fails a resource if the VM's system disk is larger than was asked. No look-up tells the size of a
// template's disk, and every later update would halt the VM in order to shrink it.
func (d *design) afterFit(made *vm) pulumi.ResourceOption {
	return pulumi.DependsOnInputs(made.Disks.ApplyT(func(state []any) ([]pulumi.Resource, error) {
		disks, err := resource.Convert[[]xo.Disk](state)
		if system := d.disks[0]; err == nil && len(disks) > 0 && disks[0].Size > float64(system.gib)*xo.GiB {
			err = fmt.Errorf("slipway:%s is %d: the template's disk is larger; use %d or more", system.sizeKey, system.gib, (int64(disks[0].Size)-1)/xo.GiB+1)
		}
		return nil, err
	}).(pulumi.ResourceArrayOutput))
}
