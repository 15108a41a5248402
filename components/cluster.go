package components

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
)

// ClusterArgs are the inputs of a Cluster.
type ClusterArgs struct {
	Plan *Plan
}

// Cluster holds what all other components share: the plan, the store with the agent in it,
// and the guard that refuses unsafe changes before anything else is touched.
type Cluster struct {
	pulumi.ResourceState
	*Plan

	StoreURL pulumi.StringOutput
	// SSHPrivateKey is nil unless a key was generated.
	SSHPrivateKey pulumi.StringInput

	provider     pulumi.ProviderResource
	guard        pulumi.Resource
	integration  *Integration
	sshPublicKey pulumi.StringInput
	agents       map[string]agent
	children     map[pulumi.Resource][]pulumi.Resource
	wayOut       []pulumi.Resource
	// rolling is false until the cluster has once been ready. Until then machines are made all at once.
	rolling pulumi.BoolOutput
}

type agent struct {
	digest string
	stored pulumi.Resource
}

// NewCluster makes the store and what goes into it for every machine.
func NewCluster(ctx *pulumi.Context, name string, args *ClusterArgs, opts ...pulumi.ResourceOption) (*Cluster, error) {
	c := &Cluster{Plan: args.Plan, provider: &pulumi.ProviderResourceState{}, agents: map[string]agent{},
		children: map[pulumi.Resource][]pulumi.Resource{}}
	if err := ctx.RegisterComponentResource("slipway:index:Cluster", name, c, opts...); err != nil {
		return nil, err
	}
	credentials, err := c.openAccess(ctx, name)
	if err != nil {
		return nil, err
	}
	config := pulumi.Map{"credentials": pulumi.ToSecret(credentials)}
	if err := ctx.RegisterResource(resource.ProviderToken, name, config, c.provider, pulumi.Parent(c)); err != nil {
		return nil, err
	}
	if c.StoreURL, err = c.Cloud.Store(ctx, name+"-store", c.under(c)...); err != nil {
		return nil, err
	}
	c.guard, err = bind.Register(ctx, resource.GuardToken, name+"-guard", resource.Guard{Facts: c.facts()},
		pulumi.Map{"store": c.StoreURL}, pulumi.Parent(c), pulumi.Provider(c.provider))
	if err != nil {
		return nil, err
	}
	c.rolling = c.StoreURL.ApplyT(func(url string) (bool, error) {
		var result struct {
			Ready bool `pulumi:"ready"`
		}
		err := ctx.Invoke(resource.WasReadyToken, pulumi.Map{"store": pulumi.String(url)}, &result, pulumi.Provider(c.provider))
		return result.Ready, err
	}).(pulumi.BoolOutput)

	if c.integration, err = c.Cloud.Integration(ctx, name, c.child(c)...); err != nil {
		return nil, err
	}
	if err := c.addAgents(ctx, name); err != nil {
		return nil, err
	}
	if err := c.addSSHKey(ctx, name); err != nil {
		return nil, err
	}
	return c, ctx.RegisterResourceOutputs(c, pulumi.Map{"storeUrl": c.StoreURL})
}

// child returns the options of a component's resource: nothing is touched before the guard has passed.
func (c *Cluster) child(parent pulumi.Resource, after ...pulumi.Resource) []pulumi.ResourceOption {
	return slices.Clip(append(c.under(parent), pulumi.DependsOn(append(c.withChildren(after), c.guard))))
}

// under makes a resource a component's, and notes that down at once.
func (c *Cluster) under(parent pulumi.Resource) []pulumi.ResourceOption {
	note := func(args *pulumi.ResourceTransformationArgs) *pulumi.ResourceTransformationResult {
		c.children[parent] = append(c.children[parent], args.Resource)
		return nil
	}
	return []pulumi.ResourceOption{pulumi.Parent(parent), pulumi.Providers(c.provider), pulumi.Transformations([]pulumi.ResourceTransformation{note})}
}

// withChildren adds components' resources. The SDK does so too, but learns of them in the background,
// so it now and then misses one, and two machines could then stop together.
func (c *Cluster) withChildren(resources []pulumi.Resource) []pulumi.Resource {
	all := slices.Clone(resources)
	for _, r := range resources {
		all = append(all, c.children[r]...)
	}
	return all
}

// register adds a resource of the slipway provider that works on the store.
func (c *Cluster) register(ctx *pulumi.Context, token, name string, plain any, late pulumi.Map, opts ...pulumi.ResourceOption) (*bind.Resource, error) {
	inputs := pulumi.Map{"store": c.StoreURL}
	maps.Copy(inputs, late)
	return bind.Register(ctx, token, name, plain, inputs, opts...)
}

func (c *Cluster) addAgents(ctx *pulumi.Context, name string) error {
	for _, shape := range c.Settings.Shapes() {
		arch := c.Cloud.Architecture(shape)
		if _, done := c.agents[arch]; done {
			continue
		}
		var built struct {
			Digest string `pulumi:"digest"`
		}
		err := ctx.Invoke(resource.BuildAgentToken, pulumi.Map{"architecture": pulumi.String(arch)}, &built, pulumi.Provider(c.provider))
		if err != nil {
			return err
		}
		stored, err := c.register(ctx, resource.AgentToken, name+"-agent-"+arch,
			resource.Agent{Architecture: arch, Digest: built.Digest}, nil, c.child(c)...)
		if err != nil {
			return err
		}
		c.agents[arch] = agent{built.Digest, stored}
	}
	return nil
}

// publish completes a group's spec with what all groups share and puts it in the store.
// etcdSpec is the revision of dedicated etcd machines, for the control plane only.
func (c *Cluster) publish(ctx *pulumi.Context, name string, shape Shape, node spec.Node, keys pulumi.Map, etcdSpec pulumi.StringInput,
	opts ...pulumi.ResourceOption,
) (*bind.Resource, error) {
	s, agent := c.Settings, c.agents[c.Cloud.Architecture(shape)]
	node.Cluster, node.Agent, node.Versions = s.Name, agent.digest, s.Release()
	node.CertificateLifetime, node.APIPort, node.APIServers = s.Pki.CertificateLifetime, s.API.Port, members(c.Machines[spec.ControlPlaneGroup])
	node.Network = spec.Network{
		Pods: s.Network.PodCIDR, Services: s.Network.ServiceCIDR, Domain: s.Network.Domain,
		Flannel: s.Network.FlannelBackend, MTU: s.Network.MTU, Addon: s.CNI == "cilium",
	}
	if lan, ok := c.Cloud.(LAN); ok {
		node.LAN = lan.Duties(node.Group)
	}
	mirror := func(own string, clouds pulumi.StringInput) pulumi.StringInput {
		if own != "" || clouds == nil {
			return pulumi.String(own)
		}
		return clouds
	}
	cloud := pulumi.Map{"controller": pulumi.Bool(c.integration.Controller), "registries": pulumi.ToStringArray(c.integration.Registries)}
	if node.ControlPlane != nil && c.integration.Manifests != nil {
		cloud["manifests"] = c.integration.Manifests
	}
	if node.ControlPlane != nil && c.integration.Issuer != nil {
		cloud["issuer"], cloud["issuing"] = c.integration.Issuer, pulumi.Bool(len(s.Addons.ServiceAccounts) > 0)
	}
	late := pulumi.Map{
		"cloud":  cloud,
		"mirror": pulumi.Map{"files": mirror(s.Mirror.Files, c.integration.Files), "images": mirror(s.Mirror.Images, c.integration.Images)},
	}
	var err error
	if etcdSpec != nil {
		if late["etcd"], err = bind.Inputs(node.Etcd, pulumi.Map{"spec": etcdSpec}); err != nil {
			return nil, err
		}
	}
	document, err := bind.Inputs(node, late)
	if err != nil {
		return nil, err
	}
	return c.register(ctx, resource.SpecToken, name+"-spec", resource.Spec{}, pulumi.Map{"spec": document, "keys": pulumi.ToSecret(keys)},
		append(opts, pulumi.DependsOn([]pulumi.Resource{agent.stored}))...)
}

// kubelet returns the node settings that all groups share.
func (s *Settings) kubelet() *spec.Kubelet {
	k := s.Kubernetes
	return &spec.Kubelet{
		LogSizeMiB: k.Logs.MaxSizeMiB, LogFiles: k.Logs.MaxFiles,
		Flags: k.Flags.Kubelet, ProxyFlags: k.Flags.Proxy, Unavailable: 1,
	}
}
