// Package local is the cloud that runs on one Linux host: systemd-nspawn machines on a private bridge.
package local

import (
	"cmp"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/release"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
)

// Cloud implements components.Cloud. Its zero value is ready to use.
type Cloud struct {
	settings *components.Settings
	subnets  []components.Subnet
	store    pulumi.StringOutput
}

// sizes are limits on a machine's share of the host.
var sizes = map[string]struct{ cpus, memoryGiB int }{"small": {2, 2}, "medium": {4, 8}, "large": {8, 16}}

// Traits implements components.Cloud.
func (*Cloud) Traits() components.Traits {
	return components.Traits{Name: "local", Features: []string{"flexible", "public"}, Disposable: true, BalancerDelay: time.Second}
}

// Plan implements components.Cloud.
func (c *Cloud) Plan(_ *pulumi.Context, s *components.Settings, p *components.Problems) ([]components.Subnet, error) {
	if s.API.Access == "public" {
		p.Add("api.access", s.API.Access, "cloud local publishes the API on loopback only; use private")
	}
	if v := s.Kubernetes.Version; s.Mirror.Files == "" && !p.Has("kubernetes.version") && !slices.Contains(release.KitKubernetes, string(v)) {
		p.Add("kubernetes.version", v, "cloud local has %s; for another, set slipway:mirror.files", strings.Join(release.KitKubernetes, ", "))
	}
	if s.Network.PublicMachines {
		p.Add("network.publicMachines", true, "cloud local has no public addresses")
	}
	for _, name := range slices.Sorted(maps.Keys(s.NodePools)) {
		pool := s.NodePools[name]
		if len(pool.PublicAddresses) > 0 {
			p.Add("nodePools."+name+".publicAddresses", pool.PublicAddresses, "cloud local has no public addresses")
		}
		// Edge machines stand among the others, and differ only in their open ports.
		pool.FixedAddresses = pool.FixedAddresses || pool.Edge
		s.NodePools[name] = pool
	}
	shapes := s.Shapes()
	for _, key := range slices.Sorted(maps.Keys(shapes)) {
		if _, ok := sizes[shapes[key].Size]; !ok {
			p.Add(key+".size", shapes[key].Size, "cloud local has small, medium and large")
		}
		if image := shapes[key].Image; image != "" && (!filepath.IsAbs(image) || strings.ContainsAny(image, ":,")) {
			p.Add(key+".image", image, "on cloud local it is the absolute path of a root directory, with no colon or comma")
		}
	}
	s.Network.CIDR = cmp.Or(s.Network.CIDR, components.DefaultCIDR)
	c.settings, c.subnets = s, components.FlatSubnets(s.Network.CIDR, p)
	return c.subnets, nil
}

// Architecture implements components.Cloud.
func (*Cloud) Architecture(components.Shape) string { return runtime.GOARCH }

// Store implements components.Cloud.
func (c *Cloud) Store(ctx *pulumi.Context, name string, opts ...pulumi.ResourceOption) (pulumi.StringOutput, error) {
	store, err := bind.Register(ctx, resource.LocalStoreToken, name,
		resource.LocalStore{Stack: ctx.Stack(), SnapshotDays: c.settings.Etcd.Snapshots.KeepDays}, nil, opts...)
	if err == nil {
		c.store = store.URL
	}
	return c.store, err
}

func (c *Cloud) register(ctx *pulumi.Context, token, name string, inputs any, opts []pulumi.ResourceOption) (*bind.Resource, error) {
	return bind.Register(ctx, token, name, inputs, pulumi.Map{"store": c.store}, opts...)
}

func (c *Cloud) gateway() string { return spec.Host(c.settings.Network.CIDR, 1).String() }

// Integration implements components.Cloud: the gateway serves the kit as a mirror.
func (c *Cloud) Integration(*pulumi.Context, string, ...pulumi.ResourceOption) (*components.Integration, error) {
	mirror := pulumi.String("http://" + c.gateway())
	return &components.Integration{Files: mirror, Images: mirror}, nil
}

// Network implements components.Cloud.
func (c *Cloud) Network(ctx *pulumi.Context, name string, opts ...pulumi.ResourceOption) (pulumi.Map, error) {
	s := c.settings
	inputs := resource.LocalNetwork{Range: s.Network.CIDR, WayOut: !s.Network.Airgapped, Versions: s.Release()}
	if s.Mirror.Files != "" {
		inputs.Versions = release.Defaults
		inputs.Versions.Flannel, inputs.Versions.CoreDNS = s.Release().Flannel, s.Release().CoreDNS
	}
	network, err := c.register(ctx, resource.LocalNetworkToken, name, inputs, opts)
	if err != nil {
		return nil, err
	}
	return pulumi.Map{"id": network.ID(), "gateway": pulumi.String(c.gateway())}, nil
}

// Firewall implements components.Cloud.
func (c *Cloud) Firewall(ctx *pulumi.Context, name string, flows []components.Flow, opts ...pulumi.ResourceOption) ([]pulumi.Resource, error) {
	table, err := c.register(ctx, resource.LocalFirewallToken, name, resource.LocalFirewall{Flows: flows, Pods: c.settings.Network.PodCIDR}, opts)
	return []pulumi.Resource{table}, err
}

// Identity implements components.Cloud. There is nothing to make: the gateway knows each machine's group.
func (*Cloud) Identity(*pulumi.Context, string, *components.GroupArgs, ...pulumi.ResourceOption) error {
	return nil
}

func shapeOf(args components.GroupArgs) resource.LocalShape {
	size := sizes[args.Shape.Size]
	return resource.LocalShape{
		Group: args.Group, Firewall: args.Firewall, Image: args.Shape.Image,
		CPUs: cmp.Or(args.Shape.CPUs, size.cpus), MemoryGiB: cmp.Or(args.Shape.MemoryGiB, size.memoryGiB),
	}
}

// Machine implements components.Cloud.
func (c *Cloud) Machine(ctx *pulumi.Context, name string, args *components.MachineArgs, opts ...pulumi.ResourceOption) (*components.Machine, error) {
	inputs := resource.LocalMachine{LocalShape: shapeOf(args.GroupArgs), Name: args.Name, Address: args.Address}
	disruptive, err := bind.Inputs(inputs, nil)
	if err != nil {
		return nil, err
	}
	gate, err := args.Gate(disruptive)
	if err != nil {
		return nil, err
	}
	m, err := c.register(ctx, resource.LocalMachineToken, name, inputs, append(opts, pulumi.DependsOn([]pulumi.Resource{gate})))
	if err != nil {
		return nil, err
	}
	return &components.Machine{
		Resource: m, ID: m.MachineID,
		PrivateIP: pulumi.String(args.Address.String()).ToStringOutput(), PublicIP: pulumi.String("").ToStringOutput(),
	}, nil
}

// Balancer implements components.Cloud.
func (c *Cloud) Balancer(ctx *pulumi.Context, name string, targets []components.Placement, opts ...pulumi.ResourceOption) (host, own pulumi.StringOutput, err error) {
	inputs := resource.LocalBalancer{Port: c.settings.API.Port}
	for _, t := range targets {
		inputs.Targets = append(inputs.Targets, spec.Member{Name: t.Name, Address: t.Address})
	}
	balancer, err := c.register(ctx, resource.LocalBalancerToken, name, inputs, opts)
	if err != nil {
		return host, own, err
	}
	return balancer.Host, balancer.Host, nil
}

// Pool implements components.Cloud.
func (c *Cloud) Pool(ctx *pulumi.Context, name string, args *components.PoolArgs, opts ...pulumi.ResourceOption) (pulumi.StringOutput, error) {
	pool, err := c.register(ctx, resource.LocalPoolToken, name,
		resource.LocalPool{LocalShape: shapeOf(args.GroupArgs), Count: args.Count, Range: c.subnets[1].Range}, opts)
	if err != nil {
		return pulumi.StringOutput{}, err
	}
	return pool.ID().ToStringOutput(), nil
}
