// Package ssh is the cloud of machines that exist already: bare metal, or the guests of any hypervisor.
package ssh

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/lan"
	"github.com/slipway/slipway/internal/settings"
)

// Cloud implements components.Cloud and components.LAN. Its zero value is ready to use.
type Cloud struct{ lan.Site }

// Traits implements components.Cloud.
func (c *Cloud) Traits() components.Traits {
	traits := lan.Traits("ssh", "existing")
	if c.Settings != nil {
		traits.Fixed = map[string]components.Fixed{
			"ssh.port": {Value: fmt.Sprint(c.Settings.SSH.Port), Why: "the machines' firewall would not let in the update that opens the new one"},
		}
		for name, m := range c.Settings.SSH.Machines {
			traits.Fixed["ssh.machines."+name+".address"] = components.Fixed{
				Value: m.Address.String(), Why: "the machine that has this name must leave first (list the other under a new name)",
			}
		}
	}
	return traits
}

// Plan implements components.Cloud.
func (c *Cloud) Plan(_ *pulumi.Context, s *components.Settings, p *components.Problems) ([]components.Subnet, error) {
	subnets := c.Check(s, "root", p)
	if s.SSH.PublicKey != "" {
		p.Say("ssh.publicKey", settings.Set, "cloud ssh leaves the machines' authorised keys alone; remove it")
	}
	taken := s.TakenAddresses()
	for _, name := range slices.Sorted(maps.Keys(s.SSH.Machines)) {
		key, m := "ssh.machines."+name, s.SSH.Machines[name]
		if other, twice := taken[m.Address]; !m.Address.IsValid() {
			p.Say(key+".address", settings.Missing, "say where the machine is")
		} else if lan.CheckAddress(key+".address", m.Address, s.Network.CIDR, p) && twice {
			p.Add(key+".address", m.Address, "%s is there too", other)
		}
		taken[m.Address], m.HostKey = name, lan.CheckHostKey(key+".hostKey", m.HostKey, p)
		s.SSH.Machines[name] = m
	}

	const asItIs = "cloud ssh takes the machines as they are; remove it"
	placed := map[string]bool{"controlPlane": s.ControlPlane.FirstAddress.IsValid(), "etcd": s.Etcd.FirstAddress.IsValid()}
	for _, name := range slices.Sorted(maps.Keys(s.NodePools)) {
		placed["nodePools."+name] = s.NodePools[name].FirstAddress.IsValid()
		checkDevices("nodePools."+name, s.NodePools[name].Disks, p)
	}
	shapes := s.Shapes()
	for _, key := range slices.Sorted(maps.Keys(shapes)) {
		if placed[key] {
			p.Say(key+".firstAddress", settings.Set, asItIs)
		}
		if image := shapes[key].Image; image != "" {
			p.Add(key+".image", image, asItIs)
		}
	}
	return subnets, nil
}

var devicePattern = regexp.MustCompile(`^/dev/[\w/.:@+-]+$`)

func checkDevices(pool string, disks map[string]components.DiskSettings, p *components.Problems) {
	used := map[string]string{}
	for _, tier := range slices.Sorted(maps.Keys(disks)) {
		switch key, device := pool+".disks."+tier+".device", disks[tier].Device; {
		case device == "":
			p.Say(key, settings.Missing, "name a blank block device, such as /dev/sdb")
		case !devicePattern.MatchString(device):
			p.Add(key, device, "use a path below /dev")
		case used[device] != "":
			p.Add(key, device, "the tier %s has that device", used[device])
		}
		used[disks[tier].Device] = tier
	}
}

// Architecture implements components.Cloud.
func (*Cloud) Architecture(shape components.Shape) string { return cmp.Or(shape.Architecture, "amd64") }

// Machine implements components.Cloud. No change stops an existing machine, so it needs no gate.
func (c *Cloud) Machine(ctx *pulumi.Context, name string, args *components.MachineArgs, opts ...pulumi.ResourceOption) (*components.Machine, error) {
	return c.Attach(ctx, name, args, lan.Host{Architecture: c.Architecture(args.Shape)}, opts...)
}
