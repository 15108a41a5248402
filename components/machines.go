package components

import (
	"cmp"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
)

// row is a line of single machines that change one at a time, each behind a gate.
type row struct {
	GroupArgs
	// etcdVolumeGiB and publicAddresses go to MachineArgs.
	etcdVolumeGiB   int
	publicAddresses []string
	// after must be up to date before the row's first machine changes.
	after []pulumi.Resource
}

// FirewallGroups returns those that a group's machines are in.
func (s *Settings) FirewallGroups(group Group) []FirewallGroup {
	switch {
	case group == spec.EtcdGroup:
		return []FirewallGroup{firewall.Machines, firewall.Etcd}
	case group == spec.ControlPlaneGroup && s.Etcd.Dedicated():
		return []FirewallGroup{firewall.Machines, firewall.Nodes, firewall.ControlPlane}
	case group == spec.ControlPlaneGroup:
		return []FirewallGroup{firewall.Machines, firewall.Nodes, firewall.ControlPlane, firewall.Etcd}
	case s.NodePools[string(group)].Edge:
		return []FirewallGroup{firewall.Machines, firewall.Nodes, firewall.Edge}
	}
	return []FirewallGroup{firewall.Machines, firewall.Nodes}
}

// addMachines makes a group's identity and single machines.
func (c *Cluster) addMachines(ctx *pulumi.Context, name string, r *row, opts ...pulumi.ResourceOption) ([]*Machine, error) {
	r.SSHPublicKey = c.sshPublicKey
	if err := c.Cloud.Identity(ctx, name, &r.GroupArgs, opts...); err != nil {
		return nil, err
	}
	var peers []string
	for _, group := range []Group{spec.EtcdGroup, spec.ControlPlaneGroup} {
		for _, m := range c.Machines[group] {
			peers = append(peers, m.Name)
		}
	}
	var machines []*Machine
	for i, placement := range c.Machines[r.Group] {
		args := &MachineArgs{GroupArgs: r.GroupArgs, Placement: placement, EtcdVolumeGiB: r.etcdVolumeGiB}
		if i < len(r.publicAddresses) {
			args.PublicAddress = r.publicAddresses[i]
		}
		own := name + placement.Name[len(r.Group):]
		args.Gate = func(disruptive pulumi.Map) (pulumi.Resource, error) {
			gate := resource.Gate{Machine: placement.Name, Peers: peers}
			if i > 0 && !r.Group.Core() {
				gate.Peers = append([]string{machines[i-1].Name}, peers...)
			}
			return c.register(ctx, resource.GateToken, own+"-gate", gate,
				pulumi.Map{"disruptive": disruptive}, append(opts, c.afterWhenRolling(r.after))...)
		}
		m, err := c.Cloud.Machine(ctx, own, args, opts...)
		if err != nil {
			return nil, err
		}
		placement.Zone = cmp.Or(m.Zone, placement.Zone)
		m.Group, m.Placement = r.Group, placement
		machines, r.after = append(machines, m), []pulumi.Resource{m.Resource}
	}
	return machines, nil
}

// afterWhenRolling makes a resource follow others once the cluster has been ready:
// creation is parallel, and changes are serial.
func (c *Cluster) afterWhenRolling(others []pulumi.Resource) pulumi.ResourceOption {
	others = c.withChildren(others)
	return pulumi.DependsOnInputs(c.rolling.ApplyT(func(rolling bool) []pulumi.Resource {
		if !rolling {
			return nil
		}
		return others
	}).(pulumi.ResourceArrayOutput))
}
