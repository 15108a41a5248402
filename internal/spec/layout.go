package spec

import (
	"slices"
	"strings"
)

// Group names the machines that share one spec: "etcd", "control-plane", or a pool by its name.
type Group string

// The groups of core machines.
const (
	EtcdGroup         Group = "etcd"
	ControlPlaneGroup Group = "control-plane"
)

// GroupOf returns the group of a machine. Every machine is named <group>-<suffix with no hyphen>,
// and a node's name is bound by its certificate, so a node cannot claim another group.
func GroupOf(machine string) Group {
	return Group(machine[:max(strings.LastIndex(machine, "-"), 0)])
}

// Core reports whether the group's machines run etcd or the control plane.
func (g Group) Core() bool { return g == EtcdGroup || g == ControlPlaneGroup }

// Where things lie in the store.
const (
	AgentPrefix    = "agent/"
	MirrorPrefix   = "mirror/"
	SpecPrefix     = "specs/"
	PoolSpecPrefix = "specs/pools/"
	// EndpointKey holds the balancer's name, apart from the spec so that no machine waits for it.
	EndpointKey      = "specs/core/control-plane/endpoint.json"
	StatusPrefix     = "status/"
	CoreStatusPrefix = "status/core/"
	PoolStatusPrefix = "status/pools/"
	// RetirePrefix holds an empty object <machine>/<boot> for each boot that is to leave the cluster.
	RetirePrefix   = "retire/"
	FoundingPrefix = "foundings/"
	BackupPrefix   = "backups/"
	SnapshotPrefix = "backups/snapshots/"
	// BackupKeyPrefix holds every key that Secrets in a snapshot may be encrypted with.
	BackupKeyPrefix = "backups/keys/"
	// ReadyKey holds the Facts of the last update that finished.
	ReadyKey = "ready.json"
)

// Names of the objects that each group or machine has.
const (
	StatusObject = "status.json"
	SpecObject   = "spec.json"
	LogObject    = "journal.txt"
)

// AgentKey is where slipway-node lies. The name is constant so that user data is.
func AgentKey(arch string) string { return AgentPrefix + "linux-" + arch }

func (g Group) dir() string {
	if g.Core() {
		return "core/" + string(g) + "/"
	}
	return "pools/" + string(g) + "/"
}

// SpecKey is where the group's spec lies.
func (g Group) SpecKey() string { return SpecPrefix + g.dir() + SpecObject }

// StatusPrefix is where the group's machines report, each under its own principal.
func (g Group) StatusPrefix() string { return StatusPrefix + g.dir() }

// Right is what a Grant allows.
type Right string

// No machine has the right to delete.
const (
	// Read allows getting and listing.
	Read Right = "read"
	// Create allows writing objects that do not exist yet.
	Create Right = "create"
	// WriteOwn allows writing below <prefix><the machine's principal>/.
	WriteOwn Right = "write-own"
)

// Grant gives one right on the objects under a prefix.
type Grant struct {
	Right  Right  `json:"right"`
	Prefix string `json:"prefix"`
}

// Grants returns all that the group's machines may do in the store. Each cloud renders it to its own policies.
func (g Group) Grants() []Grant {
	grants := []Grant{
		{Read, AgentPrefix}, {Read, MirrorPrefix}, {Read, SpecPrefix + g.dir()}, {Read, RetirePrefix},
		{WriteOwn, g.StatusPrefix()},
	}
	if g.Core() {
		grants = append(grants, Grant{Read, CoreStatusPrefix},
			Grant{Read, FoundingPrefix}, Grant{Create, FoundingPrefix},
			Grant{Read, SnapshotPrefix}, Grant{Create, SnapshotPrefix})
	}
	if g == ControlPlaneGroup {
		grants = append(grants, Grant{Read, PoolSpecPrefix}, Grant{Read, BackupKeyPrefix}, Grant{Create, BackupKeyPrefix})
	}
	return grants
}

// May reports whether the Grants give one of the group's machines a right on a key.
func (g Group) May(principal string, right Right, key string) bool {
	return slices.ContainsFunc(g.Grants(), func(grant Grant) bool {
		if grant.Right == WriteOwn {
			grant.Prefix += principal + "/"
		}
		return grant.Right == right && strings.HasPrefix(key, grant.Prefix)
	})
}

// SnapshotName returns the name of a snapshot that is given by name or by URL.
func SnapshotName(from string) string {
	from, _, _ = strings.Cut(from, "?")
	return from[strings.LastIndex(from, "/")+1:]
}
