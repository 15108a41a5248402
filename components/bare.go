package components

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
)

// BareCluster is a Cluster with no store and no agent, for a distribution that brings its own. Its guard has
// the name of any other cluster's, so that no stack changes from one distribution to another.
type BareCluster struct {
	*Cluster
	// SSHPublicKey is nil unless SSH is on.
	SSHPublicKey pulumi.StringInput
}

// NewBareCluster makes the provider, the guard, and an SSH key if the settings ask for one.
func NewBareCluster(ctx *pulumi.Context, name, distribution string, args *ClusterArgs, opts ...pulumi.ResourceOption) (*BareCluster, error) {
	c := &Cluster{Plan: args.Plan, provider: &pulumi.ProviderResourceState{}, children: map[pulumi.Resource][]pulumi.Resource{}}
	err := ctx.RegisterComponentResource("slipway:index:Cluster", name, c, opts...)
	if err == nil {
		config := pulumi.Map{"credentials": pulumi.ToSecret(c.Cloud.Traits().Credentials)}
		err = ctx.RegisterResource(resource.ProviderToken, name, config, c.provider, pulumi.Parent(c))
	}
	if err == nil {
		c.guard, err = bind.Register(ctx, resource.GuardToken, name+"-guard", resource.Guard{Distribution: distribution}, nil, c.under(c)...)
	}
	if err == nil {
		err = c.addSSHKey(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	return &BareCluster{c, c.sshPublicKey}, ctx.RegisterResourceOutputs(c, pulumi.Map{})
}

// Child returns the options of a component's resource. It follows the guard, and the others with their children.
func (c *BareCluster) Child(parent pulumi.Resource, after ...pulumi.Resource) []pulumi.ResourceOption {
	return c.child(parent, after...)
}

// GuardWith makes every resource from now on follow another guard, which itself follows the first.
func (c *BareCluster) GuardWith(guard pulumi.Resource) { c.guard = guard }

// Fixed returns, by config key, the settings that no distribution can change once a cluster exists.
func (p *Plan) Fixed() map[string]Fixed { return p.facts().Fixed }

// ParsedTaints returns the taints of a checked pool.
func (s NodePoolSettings) ParsedTaints() (taints []spec.Taint) {
	for _, text := range s.Taints {
		taint, _ := parseTaint(text) // checked
		taints = append(taints, taint)
	}
	return taints
}
