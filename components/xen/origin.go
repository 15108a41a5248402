package xen

import (
	"crypto/sha256"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/cloudinit"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
)

// origin is the resource.XenOrigin that a VM has: the one that it was made with, unless it is to be replaced.
type origin struct{ output pulumi.MapOutput }

func (o origin) part(pick func(resource.XenOrigin) any) pulumi.Output {
	return o.output.ApplyT(func(fields map[string]any) (any, error) {
		whole, err := resource.Convert[resource.XenOrigin](fields)
		if err != nil {
			return nil, err
		}
		return resource.Convert[any](pick(whole))
	})
}

// mac returns a locally administered address that follows from what no two machines on a LAN share,
// so that a machine's replacement keeps its neighbours' ARP entries and its DHCP reservation.
func (c *Cloud) mac(machine string) string {
	sum := sha256.Sum256(fmt.Append(nil, c.Settings.Name, " ", c.Settings.ControlPlane.FirstAddress, " ", machine))
	return net.HardwareAddr(append([]byte{0x02}, sum[:5]...)).String()
}

// origin registers a machine's layout.
func (c *Cloud) origin(ctx *pulumi.Context, name string, args *components.MachineArgs, opts []pulumi.ResourceOption) (origin, error) {
	s, d, fellows := c.Settings, c.designs[args.Group], c.machines[args.Group]
	layout := d.layout(slices.Index(fellows, args.Placement))
	layout.Origin.CPUs = hardwareOf(args.Shape).cpus
	tiers := tiersOf(s.NodePools[string(args.Group)].Disks)
	layout.Machine, layout.Birth = args.Name, map[string]string{
		components.GroupKey(args.Group) + ".disks": strings.Join(tiers, " "), "ssh.publicKey": spec.Digest([]byte(s.SSH.PublicKey)),
	}
	const unused = " (if the cluster has never come up, destroy it instead)"
	if len(tiers) > 0 {
		layout.Holds = "its data disks; set it back, or add a pool with the new settings, move the data there, and remove this one" + unused
	} else if args.Group == c.etcdGroup() && len(fellows) == 1 {
		layout.Holds = "the only copy of etcd's data; set it back, and first finish an update to three members" + unused
	}

	var err error
	layout.Origin.NetworkConfig, err = cloudinit.Network{
		MAC: c.mac(args.Name), Address: netip.PrefixFrom(args.Address, s.Network.CIDR.Bits()), Gateway: s.Network.Gateway, Nameservers: s.Network.Nameservers,
	}.Config()
	if err != nil {
		return origin{}, err
	}
	cloudConfig := args.SSHPublicKey.ToStringOutput().ApplyT(func(key string) (string, error) {
		keys := slices.DeleteFunc([]string{strings.TrimSpace(key), s.SSH.PublicKey}, func(key string) bool { return key == "" })
		text, err := cloudinit.Login{Hostname: args.Name, User: s.SSH.User, Keys: keys, Upgrade: c.own.UpgradePackages}.UserData()
		return fmt.Sprintf("%s# tiers %q, disks on %q\n", text, tiers, layout.Origin.Repositories), err
	})
	wanted, err := bind.Inputs(layout.Origin, pulumi.Map{"cloudConfig": cloudConfig})
	if err != nil {
		return origin{}, err
	}
	inputs, err := bind.Inputs(layout, pulumi.Map{"origin": wanted})
	if err != nil {
		return origin{}, err
	}
	var kept struct {
		pulumi.CustomResourceState
		Origin pulumi.MapOutput `pulumi:"origin"`
	}
	err = ctx.RegisterResource(resource.XenLayoutToken, name, inputs, &kept, opts...)
	return origin{kept.Origin}, err
}
