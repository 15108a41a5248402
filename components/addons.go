package components

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components/addons"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/internal/spec"
)

// kubernetesPlugin is the version of the SDK in go.mod.
const kubernetesPlugin = "4.32.0"

// AddonsArgs are the inputs of Addons.
type AddonsArgs struct {
	Cluster      *Cluster
	Pki          *Pki
	Etcd         *EtcdCluster
	ControlPlane *ControlPlane
	NodePools    []*NodePool
	Kubeconfig   *Kubeconfig
}

// Addons is what Pulumi installs in the cluster. The pod network follows the API, and all else the nodes.
type Addons struct {
	pulumi.ResourceState

	// Provider is the cluster's, for resources of your own. It is not replaced when the kubeconfig changes.
	Provider *kubernetes.Provider
}

// NewAddons installs the add-ons that the settings switch on.
func NewAddons(ctx *pulumi.Context, name string, args *AddonsArgs, opts ...pulumi.ResourceOption) (*Addons, error) {
	c, a := args.Cluster, &Addons{}
	if err := ctx.RegisterComponentResource("slipway:index:Addons", name, a, opts...); err != nil {
		return nil, err
	}
	cluster, err := args.plan(ctx, name, c.child(a))
	if err != nil {
		return nil, err
	}
	in := &installer{
		ctx: ctx, prefix: name, mirror: spec.Mirror(c.Settings.Mirror), images: cluster.Mirror, kit: c.Cloud.Traits().Disposable,
		secret: ctx.IsConfigSecret(settings.Namespace + ":addons"), made: map[string]*installed{},
	}
	own, charts := addons.Plan(&c.Settings.Addons, cluster), c.Settings.Addons.Charts
	hasNetwork := c.Settings.CNI == addons.Cilium ||
		slices.ContainsFunc(slices.Collect(maps.Values(charts)), func(chart addons.ChartSettings) bool { return chart.Network })
	// The cloud's roles and policies precede the pods that use them.
	after := slices.Clone(c.children[a])
	for _, network := range slices.Compact([]bool{hasNetwork, false}) {
		serving, err := args.wait(ctx, name, network, a, after)
		if err != nil {
			return nil, err
		}
		if a.Provider == nil {
			// The provider asks once whether the API is there, so it too follows the wait.
			if a.Provider, err = args.provider(ctx, name, c.child(a, serving)); err != nil {
				return nil, err
			}
		}
		in.options = func(after ...pulumi.Resource) []pulumi.ResourceOption {
			// The guard goes only in a destroy, which must finish with the API down.
			return append(c.child(a, append(after, serving)...), pulumi.Provider(a.Provider), pulumi.DeletedWith(c.guard), pulumi.DeleteBeforeReplace(true))
		}
		after = in.stage(network, own, charts)
	}
	if in.err != nil {
		return nil, in.err
	}
	return a, ctx.RegisterResourceOutputs(a, pulumi.Map{})
}

// plan completes what the settings say with what the cloud has made.
func (args *AddonsArgs) plan(ctx *pulumi.Context, name string, opts []pulumi.ResourceOption) (cluster addons.Cluster, err error) {
	c, authority := args.Cluster, args.Pki.Kubernetes
	cluster = c.Settings.ForAddons()
	cluster.Authority = pulumi.Unsecret(pulumi.Sprintf("%s%s", authority.Trust, authority.Certificate)).ApplyT(func(text string) string {
		return spec.Digest([]byte(text))[:16]
	})
	for _, pool := range args.NodePools {
		cluster.Pools[slices.IndexFunc(cluster.Pools, func(p addons.Pool) bool { return p.Name == pool.Pool })].ID = pool.GroupID
	}
	if cloud, ok := c.Cloud.(AddonCloud); ok {
		cluster.Drivers, err = cloud.Drivers(ctx, name, &DriverArgs{AccountKey: args.Pki.serviceAccount, Authority: cluster.Authority}, opts...)
	}
	if cluster.Mirrored {
		cluster.Mirror = c.Settings.Mirror.Images
	}
	cluster.Mirrored = cluster.Mirror != nil
	return cluster, err
}

func (args *AddonsArgs) wait(ctx *pulumi.Context, name string, apiOnly bool, parent pulumi.Resource, also []pulumi.Resource) (pulumi.Resource, error) {
	c, pki := args.Cluster, args.Pki
	cluster := ReadinessArgs{Cluster: c, Pki: pki, Etcd: args.Etcd, ControlPlane: args.ControlPlane}
	if apiOnly {
		// Pools are left out, since a change to one may wait for nodes that have no network yet.
		name += "-api"
	} else {
		name, cluster.NodePools = name+"-nodes", args.NodePools
	}
	ready, late, after := cluster.wanted()
	late["url"] = args.ControlPlane.Endpoint
	late["admin"] = pulumi.ToSecret(pulumi.Map{"trust": pki.Kubernetes.Trust, "certificate": pki.AdminCertificate, "key": pki.AdminKey})
	return c.register(ctx, resource.ServingToken, name, resource.Serving{Ready: ready, APIOnly: apiOnly}, late, c.child(parent, append(after, also...)...)...)
}

func (args *AddonsArgs) provider(ctx *pulumi.Context, name string, opts []pulumi.ResourceOption) (*kubernetes.Provider, error) {
	return kubernetes.NewProvider(ctx, name, &kubernetes.ProviderArgs{
		Kubeconfig: args.Kubeconfig.Text,
		// The guard keeps the name. Anything that could change would have every add-on uninstalled.
		ClusterIdentifier: pulumi.String(args.Cluster.Settings.Name),
		// These would otherwise come from the operator's environment. Objects that a killed update left are taken over.
		EnableServerSideApply: pulumi.Bool(true), UpsertExistingObjects: pulumi.Bool(true), DeleteUnreachable: pulumi.Bool(false),
	}, append(opts, pulumi.Version(kubernetesPlugin))...)
}
