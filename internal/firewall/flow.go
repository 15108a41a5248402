// Package firewall defines a flow of the firewall table and renders flows for nftables.
package firewall

import (
	"net/netip"
	"slices"
)

// Group is a set of machines that the firewall treats alike.
type Group string

// The groups. A machine is in one or more of them.
const (
	// Machines is every machine of the cluster.
	Machines Group = "machines"
	// Nodes is every machine that runs a kubelet.
	Nodes        Group = "nodes"
	Etcd         Group = "etcd"
	ControlPlane Group = "control-plane"
	Edge         Group = "edge"
	// Balancer is the API's load balancer.
	Balancer Group = "balancer"
	// Pods is the pod range, which the firewall sees only when pod traffic is not tunnelled.
	Pods Group = "pods"
)

// Groups lists every Group.
var Groups = []Group{Machines, Nodes, Etcd, ControlPlane, Edge, Balancer, Pods}

// Protocol is what a flow carries.
type Protocol string

// The protocols.
const (
	TCP Protocol = "tcp"
	UDP Protocol = "udp"
	// TooBig is ICMP type 3, code 4, which path MTU discovery needs.
	TooBig Protocol = "too-big"
	// Ping is ICMP type 8.
	Ping Protocol = "ping"
	Any  Protocol = "any"
)

// Flow lets connections in. Replies and all outgoing traffic are always allowed; nothing else is.
type Flow struct {
	// Either From or Range is the source.
	From     Group        `json:"from,omitempty"`
	Range    netip.Prefix `json:"range,omitzero"`
	To       Group        `json:"to"`
	Protocol Protocol     `json:"protocol"`
	// FirstPort and LastPort bound the ports of TCP and UDP.
	FirstPort int    `json:"firstPort,omitempty"`
	LastPort  int    `json:"lastPort,omitempty"`
	Why       string `json:"why"`
}

// Flows is a firewall table that is being written.
type Flows []Flow

// Between adds a flow from one group to another.
func (f *Flows) Between(from, to Group, protocol Protocol, first, last int, why string) {
	*f = append(*f, Flow{From: from, To: to, Protocol: protocol, FirstPort: first, LastPort: last, Why: why})
}

// From adds a flow for each different range.
func (f *Flows) From(ranges []netip.Prefix, to Group, protocol Protocol, first, last int, why string) {
	for i, r := range ranges {
		if !slices.Contains(ranges[:i], r) {
			*f = append(*f, Flow{Range: r, To: to, Protocol: protocol, FirstPort: first, LastPort: last, Why: why})
		}
	}
}
