package spec

import (
	"net/netip"
	"slices"
	"time"
)

// Machine is a machine as its cloud knows it.
type Machine struct {
	// Name is also the name of its Node. See GroupOf.
	Name string `json:"name"`
	// ID is the cloud's, and is new when the machine is.
	ID      string     `json:"id"`
	Address netip.Addr `json:"address"`
	// Principal is what the store knows the machine by. See WriteOwn.
	Principal string `json:"principal,omitempty"`
	// ProviderID is the Node's, where there is a cloud controller.
	ProviderID string `json:"providerId,omitempty"`
	// Joining says that the cloud waits for the machine's node to work before it lets an older machine go.
	Joining bool `json:"joining,omitempty"`
	// Leaving says that the cloud is about to end the machine and waits for its drain.
	Leaving bool `json:"leaving,omitempty"`
}

// PartName names one of the things that an agent looks after.
type PartName string

// The parts, in the order in which they depend on each other.
const (
	AgentPart        PartName = "agent"
	EtcdPart         PartName = "etcd"
	ControlPlanePart PartName = "control-plane"
	NodePart         PartName = "node"
	BackupPart       PartName = "backup"
	ClusterPart      PartName = "cluster"
	// LANPart is the firewall, the API's address and the copy of the store, on a LAN only.
	LANPart PartName = "lan"
)

// Progress is how far one part is with a spec.
type Progress struct {
	Part PartName `json:"part"`
	Spec string   `json:"spec"`
	// Step is what the part is doing or waiting for. It is empty when the part is healthy on Spec.
	Step  string `json:"step,omitempty"`
	Error string `json:"error,omitempty"`
	// Failed says that trying again has not helped and will not.
	Failed bool `json:"failed,omitempty"`
}

// How often machines report when nothing changes, and for how long a report is evidence.
const (
	CoreHeartbeat   = 5 * time.Second
	CoreFreshness   = 30 * time.Second
	WorkerHeartbeat = 5 * time.Minute
	WorkerFreshness = 3 * WorkerHeartbeat
)

// Status is a machine's report.
type Status struct {
	Format  int        `json:"format"`
	Machine Machine    `json:"machine"`
	Boot    string     `json:"boot"`
	Parts   []Progress `json:"parts"`
	// Running maps each service to the version it was last started with.
	Running map[string]string `json:"running,omitempty"`
	// Expiry is that of the machine's earliest certificate.
	Expiry time.Time `json:"expiry,omitzero"`
	Ticket *Ticket   `json:"ticket,omitempty"`
	// Endpoint is the balancer name that this API server holds a certificate for.
	Endpoint string `json:"endpoint,omitempty"`
	// Cluster is reported by the control-plane machine that leads.
	Cluster *Summary `json:"cluster,omitempty"`
}

// Unfinished returns the first of the named parts (all, if none is named) that is not healthy
// on the spec of this revision, or nil. A part that has failed comes before one that waits.
func (s *Status) Unfinished(revision string, parts ...PartName) *Progress {
	var first *Progress
	for _, p := range s.Parts {
		if !named(parts, p.Part) {
			continue
		}
		if p.Spec != revision {
			stale := Progress{Part: p.Part, Step: "picking up the published spec"}
			if p.Part == AgentPart && p.Step != "" {
				stale.Step, stale.Error = p.Step, p.Error
			}
			p = stale
		}
		if p.Failed {
			return &p
		}
		if p.Step != "" && first == nil {
			first = &p
		}
	}
	return first
}

func named(parts []PartName, part PartName) bool {
	return len(parts) == 0 || slices.Contains(parts, part)
}

// Ticket is a core machine's statement that it runs nothing and is ready for a founding.
// Its nonce lies on the etcd disk until it is used, so a later blank disk cannot use it again.
type Ticket struct {
	// Epoch is FirstEpoch or the RestoreEpoch of a snapshot.
	Epoch string `json:"epoch"`
	Nonce string `json:"nonce"`
}

// FirstEpoch is the founding of an empty cluster.
const FirstEpoch = "first"

// RestoreEpoch is the founding of a cluster from a snapshot.
func RestoreEpoch(snapshot string) string { return "restore-" + snapshot }

// Founding records, once and for good, the disks that an etcd cluster starts from.
type Founding struct {
	Format  int      `json:"format"`
	Members []Member `json:"members"`
	Nonces  []string `json:"nonces"`
}

// Summary is what the API says of the nodes.
type Summary struct {
	Groups map[Group]GroupSummary `json:"groups"`
	// Retired lists the boots under RetirePrefix whose Nodes are drained and gone.
	Retired []string `json:"retired,omitempty"`
}

// GroupSummary counts one group's nodes.
type GroupSummary struct {
	Spec string `json:"spec"`
	// Ready nodes run Spec and take pods.
	Ready int `json:"ready"`
	// Behind nodes are alive and have yet to get there.
	Behind int `json:"behind"`
	// Down names the nodes that are neither.
	Down []string `json:"down,omitempty"`
}

// Endpoint is the content of EndpointKey.
type Endpoint struct {
	Host string `json:"host"`
}
