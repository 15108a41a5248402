// Package xen is the cloud of an XCP-ng pool behind Xen Orchestra. It makes the VMs; package lan does the rest.
package xen

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"golang.org/x/crypto/ssh"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/lan"
	"github.com/slipway/slipway/internal/spec"
)

// Cloud implements components.Cloud and components.LAN.
type Cloud struct {
	lan.Site
	own *Settings
	inventory
	designs  map[components.Group]*design
	machines map[components.Group][]components.Placement
	store    pulumi.StringOutput
}

// New returns the cloud for one cluster. own may be nil, which Plan reports.
func New(own *Settings) *Cloud { return &Cloud{own: cmp.Or(own, &Settings{})} }

// Traits implements components.Cloud.
func (c *Cloud) Traits() components.Traits {
	traits := lan.Traits("xen", "xen", "flexible", "disks", "tags", "addressing", "dhcp", "repositories")
	if c.machines == nil {
		return traits
	}
	const lockedOut = "machines admit only the login that they were made with"
	login := "generated"
	if signer, err := ssh.ParsePrivateKey([]byte(c.Settings.SSH.PrivateKey)); err == nil {
		login = ssh.FingerprintSHA256(signer.PublicKey())
	}
	// By their ids, so that either may be renamed, and another Xen Orchestra is not taken for this one.
	traits.Fixed = map[string]components.Fixed{
		"xen.pool":       {Value: c.pool, Why: "VMs and their disks cannot move between pools"},
		"xen.network":    {Value: c.network, Why: "machines on the old and the new network could not reach each other"},
		"ssh.user":       {Value: c.Settings.SSH.User, Why: lockedOut},
		"ssh.privateKey": {Value: login, Why: lockedOut},
	}
	traits.Growing = map[string]int{}
	for group, machines := range c.machines {
		if len(machines) == 0 {
			continue
		}
		if first := machines[0].Address; first.IsValid() && !group.Core() {
			traits.Fixed[components.GroupKey(group)+".firstAddress"] = components.Fixed{
				Value: first.String(), Why: "a VM takes its address only when it is made (add a pool under another name)",
			}
		}
		for _, m := range machines {
			if m.Address.IsValid() {
				traits.Fixed["network.cidr's host "+m.Address.String()] = components.Fixed{
					Value: m.Name, Why: "both would be there until the old machine is deleted, which comes last (give the new pool another firstAddress)",
				}
			}
		}
		for _, d := range c.designs[group].disks {
			traits.Growing[d.sizeKey] = d.gib
		}
	}
	return traits
}

// Plan implements components.Cloud.
func (c *Cloud) Plan(ctx *pulumi.Context, s *components.Settings, p *components.Problems) ([]components.Subnet, error) {
	if !p.Has("network.cidr") {
		completeNetwork(s)
	}
	subnets := c.Check(s, "slipway", p)
	lan.CheckAddress("network.gateway", s.Network.Gateway, s.Network.CIDR, p)
	c.own.check(s, p)
	if p.Has("xen.pool") || !c.find(ctx, c.own, p) {
		return subnets, nil
	}
	groups := groupsOf(s)
	c.designs = map[components.Group]*design{}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		c.designs[group] = c.design(ctx, group, groups[group], p)
	}
	return subnets, nil
}

// Open implements components.LAN.
func (c *Cloud) Open(ctx *pulumi.Context, name string, plan *components.Plan, opts ...pulumi.ResourceOption) (*components.Access, error) {
	c.machines = plan.Machines
	if members := len(c.machines[c.etcdGroup()]); members > 1 && len(c.designs[c.etcdGroup()].hosts) < 3 {
		err := ctx.Log.Warn("etcd's members have fewer than three hosts to stand on, so the loss of one host can stop the cluster", nil)
		if err != nil {
			return nil, err
		}
	}
	return c.Site.Open(ctx, name, plan, opts...)
}

// etcdGroup returns the group that runs etcd.
func (c *Cloud) etcdGroup() components.Group {
	if c.Settings.Etcd.Dedicated() {
		return spec.EtcdGroup
	}
	return spec.ControlPlaneGroup
}

// Store implements components.Cloud.
func (c *Cloud) Store(ctx *pulumi.Context, name string, opts ...pulumi.ResourceOption) (_ pulumi.StringOutput, err error) {
	c.store, err = c.Site.Store(ctx, name, opts...)
	return c.store, err
}

// Architecture implements components.Cloud. XCP-ng runs on nothing else.
func (*Cloud) Architecture(components.Shape) string { return "amd64" }
