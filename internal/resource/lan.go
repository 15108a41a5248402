package resource

import (
	"net/netip"

	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/spec"
)

// Tokens of the resources of a cluster on a LAN.
const (
	LANStoreToken   = "slipway:lan:Store"
	LANMachineToken = "slipway:lan:Machine"
)

// LANAccess is the provider's credentials for a cluster on a LAN, in JSON.
type LANAccess struct {
	Cluster string `json:"cluster"`
	// Secret is what the cluster's signing key and its machines' keys are derived from.
	Secret string   `json:"secret"`
	Login  SSHLogin `json:"login"`
	Port   int      `json:"port"`
	// From is where SSH may come from, or empty.
	From    []netip.Prefix `json:"from,omitempty"`
	Bastion *Bastion       `json:"bastion,omitempty"`
	// Core lists the machines that hold the store, and HostKeys holds the keys that the user gave, by machine.
	Core     []spec.Member     `json:"core"`
	HostKeys map[string]string `json:"hostKeys,omitempty"`
	Bucket   *Bucket           `json:"bucket,omitempty"`
}

// SSHLogin is a user with a private key, or with none for the keys of the SSH agent.
type SSHLogin struct {
	User       string `json:"user"`
	PrivateKey string `json:"privateKey,omitempty"`
}

// Bastion is a jump host.
type Bastion struct {
	SSHLogin
	// Address is host:port.
	Address string `json:"address"`
	HostKey string `json:"hostKey,omitempty"`
}

// Bucket is an S3-compatible bucket for backups.
type Bucket struct {
	Endpoint  string `json:"endpoint"`
	Name      string `json:"name"`
	Region    string `json:"region"`
	AccessKey string `json:"accessKey"`
	SecretKey string `json:"secretKey"`
	CA        string `json:"ca,omitempty"`
}

// LANStore stands for the store that the core machines hold. Its output is "url".
type LANStore struct {
	Core []spec.Member `json:"core"`
	// Bastion is the jump host's address, whose host key is pinned here.
	Bastion string `json:"bastion,omitempty"`
}

// LANMachine makes a machine that runs sshd one of the cluster's. Its outputs are "machineId" and "hostKey".
type LANMachine struct {
	Stored
	Name     string           `json:"name"`
	Firewall []firewall.Group `json:"firewall"`
	Address  netip.Addr       `json:"address"`
	// Leased is the range that DHCP gives the machine its address from, if it does.
	Leased       netip.Prefix `json:"leased,omitzero"`
	Architecture string       `json:"architecture"`
	// Instance is the id of a machine that is made and deleted with the stack. It is empty for one that outlives the cluster.
	Instance string `json:"instance,omitempty"`
	// Devices are block devices that the machine must have.
	Devices []string `json:"devices,omitempty"`
}
