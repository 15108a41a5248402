package components

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components/addons"
	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/internal/spec"
)

// AddonCloud is a Cloud with volumes of its own, and perhaps more for add-ons. Any other gets LINSTOR.
type AddonCloud interface {
	// CheckAddons reports what this cloud cannot honour. It follows Plan.
	CheckAddons(p *Problems)
	// Drivers makes what the add-ons need of the cloud. It follows every method of Cloud.
	Drivers(ctx *pulumi.Context, name string, args *DriverArgs, opts ...pulumi.ResourceOption) (addons.Drivers, error)
}

// DriverArgs is what a cloud's drivers need of the cluster.
type DriverArgs struct {
	// AccountKey is the private key that signs service accounts' tokens, in PEM.
	AccountKey pulumi.StringOutput
	// Authority changes with each stage of a rotation of the cluster's CA, which pods read only when they start.
	Authority any
}

// HasAddons reports whether anything is installed through the Kubernetes provider.
func (s *Settings) HasAddons() bool { return s.CNI == addons.Cilium || len(s.Addons.On()) > 0 }

// ForAddons returns what add-ons are planned from, as far as the settings say it.
func (s *Settings) ForAddons() addons.Cluster {
	c := addons.Cluster{
		Kubernetes: string(s.Kubernetes.Version), CNI: s.CNI, Domain: s.Network.Domain, Network: s.Network.CIDR,
		Airgapped: s.Network.Airgapped, ControlPlanes: *s.ControlPlane.Count, Mirrored: s.Mirror.Images != "",
	}
	for _, name := range slices.Sorted(maps.Keys(s.NodePools)) {
		own := s.NodePools[name]
		pool := addons.Pool{
			Name: name, Min: *own.Min, Max: *own.Max, Edge: own.Edge, Taints: s.PoolKubelet(name).Taints, Disks: map[string]addons.Disk{},
		}
		for tier, disk := range own.Disks {
			pool.Disks[tier] = addons.Disk{Device: disk.Device, Thick: disk.Provisioning == "thick"}
		}
		c.Pools = append(c.Pools, pool)
	}
	return c
}

// PoolKubelet returns how a pool's nodes are set up, with all their labels and taints.
func (s *Settings) PoolKubelet(name string) *spec.Kubelet { return s.poolSpec(name).Kubelet }

func (p *Plan) checkAddons(problems *Problems) {
	s := p.Settings
	cloud, hasDrivers := p.Cloud.(AddonCloud)
	s.Addons.Check(s.ForAddons(), hasDrivers, problems)
	if hasDrivers {
		cloud.CheckAddons(problems)
	} else {
		s.RequireAddonMirror(problems)
	}
}

// RequireAddonMirror refuses add-ons whose images air-gapped machines could not pull, for a cloud with no mirror that holds them.
func (s *Settings) RequireAddonMirror(p *Problems) {
	if own := addons.Plan(&s.Addons, s.ForAddons()); s.Network.Airgapped && s.Mirror.Images == "" && len(own) > 0 {
		p.Say("mirror.images", settings.Missing, "air-gapped machines need it for the images of the add-on %s", own[0].Name)
	}
}

// addonFlows are planned before the cloud's drivers are made, which need none.
func (c *Cluster) addonFlows() (flows []Flow) {
	cluster := c.Settings.ForAddons()
	if c.integration.Controller {
		cluster.Balancer = addons.Values{}
	}
	for _, a := range addons.Plan(&c.Settings.Addons, cluster) {
		flows = append(flows, a.Flows...)
	}
	return flows
}
