package components

import (
	"fmt"
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/spec"
)

// NodePoolArgs are the inputs of a NodePool.
type NodePoolArgs struct {
	Cluster        *Cluster
	SecurityGroups *SecurityGroups
	Pki            *Pki
	ControlPlane   *ControlPlane
	// Pool is a key of the settings' NodePools.
	Pool string
}

// NodePool is a group of like workers: one scaling group, or single machines if they need fixed addresses.
type NodePool struct {
	pulumi.ResourceState

	Pool     string
	Settings NodePoolSettings
	// GroupID is nil for single machines, and Machines is empty for a scaling group.
	GroupID  pulumi.StringInput
	Machines []*Machine

	published *bind.Resource
}

// NewNodePool makes a pool's spec and machines. Workers get no key but the token to ask for a certificate with.
func NewNodePool(ctx *pulumi.Context, name string, args *NodePoolArgs, opts ...pulumi.ResourceOption) (*NodePool, error) {
	c := args.Cluster
	s, ok := c.Settings.NodePools[args.Pool]
	if !ok {
		return nil, fmt.Errorf("the cluster's settings have no pool %q", args.Pool)
	}
	p := &NodePool{Pool: args.Pool, Settings: s}
	err := ctx.RegisterComponentResource("slipway:index:NodePool", name, p, opts...)
	if err != nil {
		return nil, err
	}
	p.published, err = c.publish(ctx, name, s.Shape, c.Settings.poolSpec(args.Pool),
		pulumi.Map{"kubernetes": args.Pki.Kubernetes.public(), "joinToken": args.Pki.joinToken}, nil,
		c.child(p, args.ControlPlane.published)...)
	if err != nil {
		return nil, err
	}

	machines := row{
		GroupArgs: GroupArgs{
			Group: Group(args.Pool), Shape: s.Shape, Spot: s.Spot, Edge: s.Edge,
			Firewall: c.Settings.FirewallGroups(Group(args.Pool)),
		},
		publicAddresses: s.PublicAddresses, after: []pulumi.Resource{p.published, args.ControlPlane},
	}
	child := c.child(p, args.SecurityGroups)
	if p.Machines, err = c.addMachines(ctx, name, &machines, child...); err != nil {
		return nil, err
	}
	if !s.single() {
		p.GroupID, err = c.Cloud.Pool(ctx, name,
			&PoolArgs{GroupArgs: machines.GroupArgs, Count: *s.Count, Min: *s.Min, Max: *s.Max, Unavailable: s.MaxUnavailable},
			append(child, c.afterWhenRolling(machines.after))...)
		if err != nil {
			return nil, err
		}
	}
	return p, ctx.RegisterResourceOutputs(p, pulumi.Map{"pool": pulumi.String(p.Pool)})
}

func (s *Settings) poolSpec(name string) spec.Node {
	pool, kubelet := s.NodePools[name], s.kubelet()
	kubelet.Unavailable = pool.MaxUnavailable
	kubelet.Labels = map[string]string{"node-role.kubernetes.io/worker": "", spec.PoolLabel: name}
	if pool.Edge {
		kubelet.Labels[spec.EdgeRole] = ""
	}
	maps.Copy(kubelet.Labels, pool.Labels)
	kubelet.Taints = append(kubelet.Taints, pool.ParsedTaints()...)
	return spec.Node{Group: Group(name), Kubelet: kubelet}
}
