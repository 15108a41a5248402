package stacks

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
)

// Stack is a whole cluster.
type Stack struct {
	Cluster        *components.Cluster
	Vpc            *components.Vpc
	SecurityGroups *components.SecurityGroups
	Pki            *components.Pki
	Etcd           *components.EtcdCluster
	ControlPlane   *components.ControlPlane
	NodePools      []*components.NodePool
	Kubeconfig     *components.Kubeconfig
	// Addons is nil if there are none.
	Addons    *components.Addons
	Readiness *components.Readiness
}

// Build registers every component of a planned cluster.
func Build(ctx *pulumi.Context, plan *components.Plan) (*Stack, error) {
	// Resource names leave the cluster's out, so that the guard, not a replacement of everything, answers a rename.
	c, err := components.NewCluster(ctx, "cluster", &components.ClusterArgs{Plan: plan})
	if err != nil {
		return nil, err
	}
	s := &Stack{Cluster: c}
	if s.Pki, err = components.NewPki(ctx, "pki", &components.PkiArgs{Cluster: c}); err != nil {
		return nil, err
	}
	if s.Vpc, err = components.NewVpc(ctx, "vpc", &components.VpcArgs{Cluster: c}); err != nil {
		return nil, err
	}
	s.SecurityGroups, err = components.NewSecurityGroups(ctx, "firewall", &components.SecurityGroupsArgs{Cluster: c, Vpc: s.Vpc})
	if err != nil {
		return nil, err
	}
	s.Etcd, err = components.NewEtcdCluster(ctx, "etcd", &components.EtcdClusterArgs{Cluster: c, SecurityGroups: s.SecurityGroups, Pki: s.Pki})
	if err != nil {
		return nil, err
	}
	s.ControlPlane, err = components.NewControlPlane(ctx, "control-plane",
		&components.ControlPlaneArgs{Cluster: c, SecurityGroups: s.SecurityGroups, Pki: s.Pki, Etcd: s.Etcd})
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(plan.Settings.NodePools)) {
		pool, err := components.NewNodePool(ctx, "pool-"+name,
			&components.NodePoolArgs{Cluster: c, SecurityGroups: s.SecurityGroups, Pki: s.Pki, ControlPlane: s.ControlPlane, Pool: name})
		if err != nil {
			return nil, err
		}
		s.NodePools = append(s.NodePools, pool)
	}
	s.Kubeconfig, err = components.NewKubeconfig(ctx, "kubeconfig", &components.KubeconfigArgs{Cluster: c, Pki: s.Pki, ControlPlane: s.ControlPlane})
	if err != nil {
		return nil, err
	}
	if plan.Settings.HasAddons() {
		s.Addons, err = components.NewAddons(ctx, "addons", &components.AddonsArgs{
			Cluster: c, Pki: s.Pki, Etcd: s.Etcd, ControlPlane: s.ControlPlane, NodePools: s.NodePools, Kubeconfig: s.Kubeconfig,
		})
		if err != nil {
			return nil, err
		}
	}
	s.Readiness, err = components.NewReadiness(ctx, "ready",
		&components.ReadinessArgs{Cluster: c, Pki: s.Pki, Etcd: s.Etcd, ControlPlane: s.ControlPlane, NodePools: s.NodePools, Addons: s.Addons})
	return s, err
}
