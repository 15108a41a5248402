package components

import (
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/internal/spec"
)

// Types that components share with the agent and the provider.
type (
	// Problems collects what is wrong with a config.
	Problems = settings.Problems
	// Version is a version with three numbers and no "v".
	Version = settings.Version
	// Duration is a time.Duration that is written as text.
	Duration = spec.Duration
	// Group is "etcd", "control-plane" or a pool's name. Its Grants say what its machines may do in the store.
	Group = spec.Group
	// Flow is one row of the firewall table.
	Flow = firewall.Flow
	// FirewallGroup is the source or destination of a Flow.
	FirewallGroup = firewall.Group
)

// Cloud makes what a cluster runs on. One value serves one cluster and may remember what it has made.
// The methods are first called in this order, and pass their options on to every resource.
type Cloud interface {
	Traits() Traits
	// Plan reports what only this cloud can judge of the settings, fills in defaults of its own
	// (network.cidr among them), and returns the subnets. It may look things up but registers nothing.
	// It keeps s, which is final afterwards.
	Plan(ctx *pulumi.Context, s *Settings, p *Problems) ([]Subnet, error)
	// Architecture returns "amd64" or "arm64".
	Architecture(shape Shape) string

	// Store makes the store and returns its URL.
	Store(ctx *pulumi.Context, name string, opts ...pulumi.ResourceOption) (pulumi.StringOutput, error)
	// Integration makes and returns what the cloud adds to Kubernetes.
	Integration(ctx *pulumi.Context, name string, opts ...pulumi.ResourceOption) (*Integration, error)
	// Network makes the planned subnets and returns ids and addresses for the "network" output.
	Network(ctx *pulumi.Context, name string, opts ...pulumi.ResourceOption) (pulumi.Map, error)
	// Firewall enforces the flows, and returns the resources that stand for its groups.
	Firewall(ctx *pulumi.Context, name string, flows []Flow, opts ...pulumi.ResourceOption) ([]pulumi.Resource, error)
	// Identity makes what the machines of one group act as, before any of them.
	Identity(ctx *pulumi.Context, name string, args *GroupArgs, opts ...pulumi.ResourceOption) error
	Machine(ctx *pulumi.Context, name string, args *MachineArgs, opts ...pulumi.ResourceOption) (*Machine, error)
	// Balancer puts a load balancer before the API servers. It returns the name or address that
	// clients use, and the balancer's own, which differ if the cloud makes a DNS record.
	Balancer(ctx *pulumi.Context, name string, targets []Placement, opts ...pulumi.ResourceOption) (host, own pulumi.StringOutput, err error)
	// Pool makes a scaling group and returns its id. Its machines are named <pool>-<suffix with no hyphen>.
	Pool(ctx *pulumi.Context, name string, args *PoolArgs, opts ...pulumi.ResourceOption) (pulumi.StringOutput, error)
}

// Traits are a cloud's constant properties.
type Traits struct {
	Name string
	// Features are the values of "needs" tags in Settings that the cloud honours. Other such settings are refused.
	Features []string
	// Disposable clusters default their Kubernetes version and are not protected by default.
	Disposable bool
	// BalancerDelay is how long the balancer takes to stop sending to an API server that says it is not ready.
	BalancerDelay time.Duration
	// WayOut lists the types of the network's resources that only lead out of it. They are slow to make, and a machine
	// can boot without them, so only Readiness waits for them.
	WayOut []string
	// Credentials is handed to the slipway provider, which reaches the store with it.
	Credentials string
	// Fixed holds, by config key, the cloud's own settings that cannot change once a cluster exists.
	Fixed map[string]Fixed
	// Growing holds, by config key, the sizes in GiB of disks that cannot shrink.
	Growing map[string]int
}

// Fixed is a value that cannot change, and the reason.
type Fixed = spec.Fixed

// Integration is what a cloud adds to Kubernetes. Every field is optional.
type Integration struct {
	// Files and Images are mirrors to use where the settings name none.
	Files, Images pulumi.StringInput
	// Controller says that Manifests include an external cloud controller.
	Controller bool
	Manifests  pulumi.StringArrayInput
	// Registries are kubelet image patterns that machines may pull from as themselves.
	Registries []string
	// Issuer is a URL at which the cloud can publish the keys of service accounts. Tokens name it while
	// any account has a role, and are accepted with it always, so that switching breaks no running pod.
	Issuer pulumi.StringInput
}

// GroupArgs is what the machines of one group have in common.
type GroupArgs struct {
	Group    Group
	Shape    Shape
	Firewall []FirewallGroup
	// Spot and Edge are set for pools only.
	Spot, Edge bool
	// SSHPublicKey is nil unless SSH is on.
	SSHPublicKey pulumi.StringInput
}

// MachineArgs describes a single machine.
type MachineArgs struct {
	GroupArgs
	Placement
	// EtcdVolumeGiB asks for a volume that outlives the machine.
	EtcdVolumeGiB int
	// PublicAddress is the user's existing address for an edge machine, if any.
	PublicAddress string
	// Gate takes every property whose change stops or replaces the machine, and returns a resource
	// that the machine must depend on.
	Gate func(disruptive pulumi.Map) (pulumi.Resource, error)
}

// Machine is a single machine that a cloud has made.
type Machine struct {
	Resource pulumi.Resource
	// ID is the one that the machine itself reports.
	ID                  pulumi.StringOutput
	PrivateIP, PublicIP pulumi.StringOutput

	// Group and Placement are filled in by the component.
	Group Group
	Placement
}

// PoolArgs describes a scaling group.
type PoolArgs struct {
	GroupArgs
	// Count is only the first size if Min and Max differ.
	Count, Min, Max int
	// Unavailable is how many machines may be out of service during a change.
	Unavailable int
}
