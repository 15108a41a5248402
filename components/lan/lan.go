// Package lan is what the clouds on a plain network share. Their machines are reached over SSH, hold
// the store, enforce the firewall, and keep the API on a virtual address.
package lan

import (
	"errors"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/rfc2136"
	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
)

// Site is embedded in a cloud, which adds Traits, Plan, Architecture and Machine. Its zero value is ready to use.
type Site struct {
	// Settings is there after Check.
	Settings *components.Settings

	machines map[components.Group][]components.Placement
	store    pulumi.StringOutput
	flows    []components.Flow
}

// Traits returns those of a cloud on a LAN, with the features that it adds.
func Traits(name string, features ...string) components.Traits {
	return components.Traits{Name: name, BalancerDelay: time.Second, Features: append(features, "lan", "ssh", "ranges", "public", "dns", "rfc2136")}
}

// Store implements components.Cloud.
func (s *Site) Store(ctx *pulumi.Context, name string, opts ...pulumi.ResourceOption) (pulumi.StringOutput, error) {
	inputs := resource.LANStore{Core: s.core()}
	if b := s.Settings.SSH.Bastion; b != nil {
		inputs.Bastion = b.Address
	}
	store, err := bind.Register(ctx, resource.LANStoreToken, name, inputs, nil, opts...)
	if err == nil {
		s.store = store.URL
	}
	return s.store, err
}

func (s *Site) core() []spec.Member {
	var core []spec.Member
	for _, m := range slices.Concat(s.machines[spec.ControlPlaneGroup], s.machines[spec.EtcdGroup]) {
		core = append(core, spec.Member{Name: m.Name, Address: m.Address})
	}
	return core
}

// Integration implements components.Cloud. A LAN adds nothing to Kubernetes.
func (*Site) Integration(*pulumi.Context, string, ...pulumi.ResourceOption) (*components.Integration, error) {
	return &components.Integration{}, nil
}

// Network implements components.Cloud. The network exists.
func (s *Site) Network(*pulumi.Context, string, ...pulumi.ResourceOption) (pulumi.Map, error) {
	details := pulumi.Map{}
	if b := s.Settings.SSH.Bastion; b != nil {
		details["bastion"] = pulumi.String(b.Address)
	}
	return details, nil
}

// Firewall implements components.Cloud. The flows go into the specs, and each machine enforces them.
func (s *Site) Firewall(_ *pulumi.Context, _ string, flows []components.Flow, _ ...pulumi.ResourceOption) ([]pulumi.Resource, error) {
	// SSH has a rule of its own, for whatever port it is on and every address that the machine has.
	s.flows = slices.DeleteFunc(slices.Clone(flows), func(f components.Flow) bool { return f.To == firewall.Machines && f.FirstPort == 22 })
	for _, core := range []firewall.Group{firewall.ControlPlane, firewall.Etcd} {
		s.flows = append(s.flows, components.Flow{
			From: firewall.Machines, To: core, Protocol: firewall.TCP, FirstPort: spec.StorePort, LastPort: spec.StorePort, Why: "the store",
		})
	}
	port := s.Settings.API.Port
	s.flows = append(s.flows, components.Flow{
		From: firewall.ControlPlane, To: firewall.Balancer, Protocol: firewall.TCP, FirstPort: port, LastPort: port, Why: "checking the API's address",
	})
	return nil, nil
}

// Duties implements components.LAN.
func (s *Site) Duties(group components.Group) *components.Duties {
	set := s.Settings
	duties := &components.Duties{
		Flows: s.flows, SSHPort: set.SSH.Port, SSHFrom: set.SSH.AllowFrom, API: set.API.Address, KeepDays: set.Etcd.Snapshots.KeepDays,
		Storage: len(set.NodePools[string(group)].Disks) > 0, Members: map[firewall.Group][]netip.Prefix{},
	}
	for _, group := range slices.Sorted(maps.Keys(s.machines)) {
		for _, m := range s.machines[group] {
			where := set.NodePools[string(group)].DHCP
			if !where.IsValid() {
				where = netip.PrefixFrom(m.Address, 32)
			}
			for _, g := range set.FirewallGroups(group) {
				duties.Members[g] = slices.Compact(append(duties.Members[g], where))
			}
		}
	}
	return duties
}

// Identity implements components.Cloud. Each machine gets a key of its own from Attach.
func (*Site) Identity(*pulumi.Context, string, *components.GroupArgs, ...pulumi.ResourceOption) error {
	return nil
}

// Host is a machine that runs sshd, or soon will.
type Host struct {
	// Instance is the id of a machine that is made and deleted with the stack, and nil for one that outlives it.
	// A new id means a blank machine, with a new host key.
	Instance pulumi.StringInput
	// Address is needed only where DHCP picks it.
	Address pulumi.StringInput
	// Architecture is what the cloud's Architecture returns.
	Architecture string
}

// Attach makes a machine one of the cluster's: it pins the host key, and installs and starts the agent.
// The machine must accept the public key of args, for the user in the settings.
func (s *Site) Attach(ctx *pulumi.Context, name string, args *components.MachineArgs, host Host, opts ...pulumi.ResourceOption) (*components.Machine, error) {
	pool := s.Settings.NodePools[string(args.Group)]
	inputs := resource.LANMachine{Name: args.Name, Firewall: args.Firewall, Leased: pool.DHCP, Architecture: host.Architecture}
	if host.Address == nil {
		host.Address = pulumi.String(args.Address.String())
	}
	late := pulumi.Map{"store": s.store, "address": host.Address}
	if host.Instance != nil {
		late["instance"] = host.Instance
	} else {
		for _, tier := range slices.Sorted(maps.Keys(pool.Disks)) {
			inputs.Devices = append(inputs.Devices, pool.Disks[tier].Device)
		}
	}
	m, err := bind.Register(ctx, resource.LANMachineToken, name, inputs, late, opts...)
	if err != nil {
		return nil, err
	}
	return &components.Machine{Resource: m, ID: m.MachineID, PrivateIP: host.Address.ToStringOutput(), PublicIP: pulumi.String("").ToStringOutput()},
		rfc2136.Record(ctx, s.Settings, name, args.Name, host.Address, opts...)
}

// Balancer implements components.Cloud. The control plane's agents run keepalived and haproxy.
func (s *Site) Balancer(ctx *pulumi.Context, name string, _ []components.Placement, opts ...pulumi.ResourceOption) (host, own pulumi.StringOutput, err error) {
	own = pulumi.String(s.Settings.API.Address.String()).ToStringOutput()
	if host = own; s.Settings.DNS != nil {
		host = pulumi.String("api." + s.Settings.DNS.Name).ToStringOutput()
	}
	return host, own, rfc2136.Record(ctx, s.Settings, name, "api", own, opts...)
}

// Pool implements components.Cloud. It is not called, since every pool here is single machines.
func (*Site) Pool(*pulumi.Context, string, *components.PoolArgs, ...pulumi.ResourceOption) (pulumi.StringOutput, error) {
	return pulumi.StringOutput{}, errors.New("a LAN has no scaling groups")
}
