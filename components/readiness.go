package components

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
)

// ReadinessArgs are the inputs of Readiness.
type ReadinessArgs struct {
	Cluster      *Cluster
	Pki          *Pki
	Etcd         *EtcdCluster
	ControlPlane *ControlPlane
	NodePools    []*NodePool
	// Addons may be nil.
	Addons *Addons
}

// Readiness comes last. It waits until the cluster works, drains the nodes that are no longer
// wanted before their machines are deleted, and stops a destroy while the cluster is protected.
type Readiness struct {
	pulumi.ResourceState

	// Machines lists every single machine.
	Machines []*Machine
}

// NewReadiness waits for every machine to report the published specs as healthy.
func NewReadiness(ctx *pulumi.Context, name string, args *ReadinessArgs, opts ...pulumi.ResourceOption) (*Readiness, error) {
	c, r := args.Cluster, &Readiness{Machines: args.machines()}
	if err := ctx.RegisterComponentResource("slipway:index:Readiness", name, r, opts...); err != nil {
		return nil, err
	}
	ready, late, after := args.wanted()
	if args.Addons != nil {
		after = append(after, args.Addons)
	}
	if _, err := c.register(ctx, resource.ReadyToken, name, ready, late, c.child(r, after...)...); err != nil {
		return nil, err
	}
	return r, ctx.RegisterResourceOutputs(r, pulumi.Map{})
}

func (args *ReadinessArgs) machines() []*Machine {
	all := slices.Concat(args.Etcd.Machines, args.ControlPlane.Machines)
	for _, pool := range args.NodePools {
		all = append(all, pool.Machines...)
	}
	return all
}

// wanted returns the inputs of a wait for the whole cluster, and what the wait follows.
func (args *ReadinessArgs) wanted() (ready resource.Ready, late pulumi.Map, after []pulumi.Resource) {
	c := args.Cluster
	ready = resource.Ready{Facts: c.facts(), Protect: *c.Settings.Protect, Pools: map[Group]int{}}
	specs := pulumi.StringMap{string(spec.ControlPlaneGroup): args.ControlPlane.published.Revision}
	if args.Etcd.published != nil {
		specs[string(spec.EtcdGroup)] = args.Etcd.published.Revision
	}
	after = append([]pulumi.Resource{c, args.Pki, args.Etcd, args.ControlPlane}, c.wayOut...)
	for _, pool := range args.NodePools {
		specs[pool.Pool], after = pool.published.Revision, append(after, pool)
		if pool.GroupID != nil {
			ready.Pools[Group(pool.Pool)] = *pool.Settings.Min
		}
	}
	ids := pulumi.StringMap{}
	for _, m := range args.machines() {
		ids[m.Name] = m.ID
	}
	return ready, pulumi.Map{"specs": specs, "machines": ids, "endpoint": args.ControlPlane.Balancer}, after
}
