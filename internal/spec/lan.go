package spec

import (
	"net/netip"

	"github.com/slipway/slipway/internal/firewall"
)

// Ports of core machines on a LAN.
const (
	// StorePort is where a core machine serves its copy of the store.
	StorePort = 7446
	// BalancerPort is where haproxy takes what is sent to the API's virtual address.
	BalancerPort = 7447
	// MonitorPort is where it tells keepalived, on loopback, whether it has a server.
	MonitorPort = 7448
)

// LAN is what machines do themselves where there is no cloud to do it.
type LAN struct {
	Flows []firewall.Flow `json:"flows"`
	// Members holds the planned addresses of each group. Machines that are yet to leave count too.
	Members map[firewall.Group][]netip.Prefix `json:"members"`
	SSHPort int                               `json:"sshPort"`
	// SSHFrom is empty if SSH stays open to all.
	SSHFrom []netip.Prefix `json:"sshFrom,omitempty"`
	// API is the virtual address.
	API netip.Addr `json:"api"`
	// KeepDays is how long core machines keep their copies of a snapshot.
	KeepDays int `json:"keepDays"`
	// Storage says that the machines have disks for replicated volumes, and need LVM and the kernel's headers.
	Storage bool `json:"storage,omitempty"`
}
