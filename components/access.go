package components

import (
	"github.com/pulumi/pulumi-tls/sdk/v5/go/tls"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/internal/spec"
)

// LAN is a Cloud that has only machines. They hold the store, enforce the firewall and balance the API themselves.
type LAN interface {
	// Open precedes Store, and makes the keys that the machines are reached with.
	Open(ctx *pulumi.Context, name string, plan *Plan, opts ...pulumi.ResourceOption) (*Access, error)
	// Duties follows Firewall, and returns what a group's machines do in a cloud's place.
	Duties(group Group) *Duties
}

// Duties is the part of a spec that only machines on a LAN have.
type Duties = spec.LAN

// Access is how the machines on a LAN are reached.
type Access struct {
	// Credentials stands in for those of the cloud's Traits.
	Credentials pulumi.StringInput
	// SSHPublicKey is what new machines must accept. SSHPrivateKey is nil unless it was generated.
	SSHPublicKey, SSHPrivateKey pulumi.StringInput
}

// openAccess returns what the provider reaches the store with.
func (c *Cluster) openAccess(ctx *pulumi.Context, name string) (pulumi.StringInput, error) {
	lan, ok := c.Cloud.(LAN)
	if !ok {
		return pulumi.String(c.Cloud.Traits().Credentials), nil
	}
	access, err := lan.Open(ctx, name, c.Plan, pulumi.Parent(c))
	if err != nil {
		return nil, err
	}
	c.sshPublicKey, c.SSHPrivateKey = access.SSHPublicKey, access.SSHPrivateKey
	return access.Credentials, nil
}

func (c *Cluster) addSSHKey(ctx *pulumi.Context, name string) error {
	_, onLAN := c.Cloud.(LAN)
	switch ssh := c.Settings.SSH; {
	case ssh == nil || onLAN:
	case ssh.PublicKey != "":
		c.sshPublicKey = pulumi.String(ssh.PublicKey)
	default:
		key, err := tls.NewPrivateKey(ctx, name+"-ssh", &tls.PrivateKeyArgs{Algorithm: pulumi.String("ED25519")}, c.child(c)...)
		if err != nil {
			return err
		}
		c.sshPublicKey, c.SSHPrivateKey = key.PublicKeyOpenssh, pulumi.ToSecret(key.PrivateKeyOpenssh).(pulumi.StringOutput)
	}
	return nil
}
