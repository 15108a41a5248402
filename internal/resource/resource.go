// Package resource is the contract between the program and the slipway provider:
// the tokens of its resources and functions, and their inputs and outputs.
package resource

import (
	"net/netip"

	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/release"
	"github.com/slipway/slipway/internal/spec"
)

// ProviderToken is the type of the provider itself. Its one input is "credentials".
const ProviderToken = "pulumi:providers:slipway"

// Tokens of the resources that every cluster has.
const (
	GuardToken = "slipway:cluster:Guard"
	AgentToken = "slipway:cluster:Agent"
	SpecToken  = "slipway:cluster:Spec"
	// EndpointToken publishes the balancer's name.
	EndpointToken = "slipway:cluster:Endpoint"
	SnapshotToken = "slipway:cluster:Snapshot"
	GateToken     = "slipway:cluster:Gate"
	SweepToken    = "slipway:cluster:Sweep"
	ServingToken  = "slipway:cluster:Serving"
	ReadyToken    = "slipway:cluster:Ready"
)

// Tokens of functions.
const (
	// BuildAgentToken takes an Agent and fills in its Digest.
	BuildAgentToken = "slipway:cluster:buildAgent"
	// WasReadyToken takes a Stored and returns "ready": whether an update has ever finished.
	WasReadyToken = "slipway:cluster:wasReady"
)

// Stored is embedded in the inputs of whatever uses the store.
type Stored struct {
	Store string `json:"store"`
}

// StoreURL returns the store's URL.
func (s Stored) StoreURL() string { return s.Store }

// Guard precedes everything but the store, and refuses changes that cannot be made safely.
type Guard struct {
	Stored
	Facts spec.Facts `json:"facts"`
	// Distribution is empty for Slipway's own Kubernetes. Any other has neither store nor facts here.
	Distribution string `json:"distribution,omitempty"`
}

// Agent is slipway-node for one architecture, in the store.
type Agent struct {
	Stored
	Architecture string `json:"architecture"`
	Digest       string `json:"digest"`
}

// Spec is a group's published spec. Its output is "revision".
type Spec struct {
	Stored
	Spec spec.Node `json:"spec"`
	// Keys is apart so that only it is secret, and a preview shows what else changes.
	Keys spec.Keys `json:"keys"`
}

// Endpoint is the published name of the API's balancer.
type Endpoint struct {
	Stored
	Host string `json:"host"`
}

// Snapshot makes sure that the snapshot to restore is in the store, copying it from another if need be.
type Snapshot struct {
	Stored
	// From is a snapshot's name, or its URL in another store.
	From string `json:"from"`
}

// Gate precedes a single machine, and holds back a change that stops it until the cluster can bear that.
type Gate struct {
	Stored
	Machine string `json:"machine"`
	// Disruptive holds the machine's properties whose change stops it.
	Disruptive any `json:"disruptive"`
	// Peers are the machines that must be healthy on their published specs.
	Peers []string `json:"peers"`
}

// Sweep deletes, when it is deleted, what Kubernetes made in the cloud.
type Sweep struct {
	Stored
	Cluster string `json:"cluster"`
}

// Ready follows everything, waits until the cluster works, and refuses deletion while Protect is set.
type Ready struct {
	Stored
	Facts    spec.Facts `json:"facts"`
	Protect  bool       `json:"protect"`
	Endpoint string     `json:"endpoint"`
	// Specs holds every group's revision.
	Specs map[spec.Group]string `json:"specs"`
	// Machines holds the id of every single machine, by name.
	Machines map[string]string `json:"machines"`
	// Pools holds how many machines each scaling group must have at least.
	Pools map[spec.Group]int `json:"pools"`
}

// Serving precedes add-ons, and waits until the cluster works and its API answers the operator.
type Serving struct {
	Ready
	// APIOnly leaves out the nodes, which have yet to get their pod network.
	APIOnly bool `json:"apiOnly"`
	// URL is the API's, and Admin holds the authority to verify it by and the certificate to log in with.
	URL   string         `json:"url"`
	Admin spec.Authority `json:"admin"`
}

// Tokens of the local cloud's resources.
const (
	LocalStoreToken    = "slipway:local:Store"
	LocalNetworkToken  = "slipway:local:Network"
	LocalFirewallToken = "slipway:local:Firewall"
	LocalBalancerToken = "slipway:local:Balancer"
	LocalMachineToken  = "slipway:local:Machine"
	LocalPoolToken     = "slipway:local:Pool"
)

// LocalStore is a cluster's directory on this host. The provider chooses its Store, and gives it as the output "url".
type LocalStore struct {
	Stored
	Stack        string `json:"stack"`
	SnapshotDays int    `json:"snapshotDays"`
}

// LocalNetwork is a bridge with the service that machines reach the mirror and the store through.
type LocalNetwork struct {
	Stored
	Range    netip.Prefix     `json:"range"`
	WayOut   bool             `json:"wayOut"`
	Versions release.Versions `json:"versions"`
}

// LocalFirewall is the firewall table, enforced on the bridge.
type LocalFirewall struct {
	Stored
	Flows []firewall.Flow `json:"flows"`
	Pods  netip.Prefix    `json:"pods"`
}

// LocalBalancer is haproxy in front of the API. Its output is "host".
type LocalBalancer struct {
	Stored
	Port    int           `json:"port"`
	Targets []spec.Member `json:"targets"`
}

// LocalShape is what machines of one group have in common.
type LocalShape struct {
	Group     spec.Group       `json:"group"`
	Firewall  []firewall.Group `json:"firewall"`
	CPUs      int              `json:"cpus"`
	MemoryGiB int              `json:"memoryGiB"`
	Image     string           `json:"image"`
}

// LocalMachine is one machine on a fixed address. Its output is "machineId".
type LocalMachine struct {
	Stored
	LocalShape
	Name    string     `json:"name"`
	Address netip.Addr `json:"address"`
}

// LocalPool is a number of workers on addresses from a range.
type LocalPool struct {
	Stored
	LocalShape
	Count int          `json:"count"`
	Range netip.Prefix `json:"range"`
}
