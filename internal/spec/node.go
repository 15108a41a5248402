// Package spec defines what passes through a cluster's store: the node spec that the program
// publishes for each group of machines, the status that each machine reports, where both lie,
// and who may touch them.
package spec

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/slipway/slipway/internal/release"
)

// Format is the version of every document in the store.
const Format = 1

// Ports that are the same in every cluster.
const (
	EtcdClientPort = 2379
	EtcdPeerPort   = 2380
	KubeletPort    = 10250
	// ProxyPort is where every node reaches the API, on loopback.
	ProxyPort = 7445
)

// AdminGroup is the Kubernetes group of the admin certificate.
const AdminGroup = "slipway:admins"

// ControlPlaneRole is the label and the taint of control-plane nodes.
const ControlPlaneRole = "node-role.kubernetes.io/control-plane"

// Labels of workers: the pool's name, and a mark on those of edge pools.
const (
	PoolLabel = "slipway.io/pool"
	EdgeRole  = "node-role.kubernetes.io/edge"
)

// Node is everything that one group of machines should be running.
type Node struct {
	Format int `json:"format,omitempty"`
	// Revision identifies the content in statuses and grants. Seal sets it.
	Revision string `json:"revision,omitempty"`
	Cluster  string `json:"cluster"`
	Group    Group  `json:"group"`
	// Agent is the SHA-256 of slipway-node for the group's architecture.
	Agent    string           `json:"agent"`
	Versions release.Versions `json:"versions"`
	Mirror   Mirror           `json:"mirror"`
	Network  Network          `json:"network"`
	// CertificateLifetime is that of the certificates which machines make or request.
	CertificateLifetime Duration `json:"certificateLifetime"`
	APIPort             int      `json:"apiPort"`
	APIServers          []Member `json:"apiServers"`
	Cloud               Cloud    `json:"cloud"`

	Etcd         *Etcd         `json:"etcd,omitempty"`
	ControlPlane *ControlPlane `json:"controlPlane,omitempty"`
	Kubelet      *Kubelet      `json:"kubelet,omitempty"`
	LAN          *LAN          `json:"lan,omitempty"`
	Keys         Keys          `json:"keys,omitzero"`
}

// Seal sets Format and Revision for publishing.
func (n *Node) Seal() {
	n.Format, n.Revision = Format, ""
	data, _ := json.Marshal(n) // plain data always marshals
	n.Revision = Digest(data)[:16]
}

// Digest returns the SHA-256 of data in hexadecimal.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Member is a machine on a fixed address.
type Member struct {
	Name    string     `json:"name"`
	Address netip.Addr `json:"address"`
}

// URL returns the HTTPS address of one of the member's ports.
func (m Member) URL(port int) string { return fmt.Sprintf("https://%s:%d", m.Address, port) }

// Etcd describes the etcd cluster, to its members and to the API servers.
type Etcd struct {
	Members []Member `json:"members"`
	// Spec is the revision of the spec of dedicated members, as the control plane is told it.
	Spec             string   `json:"spec,omitempty"`
	SnapshotInterval Duration `json:"snapshotInterval"`
	// RestoreFrom names a snapshot under SnapshotPrefix.
	RestoreFrom string            `json:"restoreFrom,omitempty"`
	Flags       map[string]string `json:"flags,omitempty"`
	// Names are further names and addresses for the members' certificates.
	Names []string `json:"names,omitempty"`
}

// ControlPlane configures the API server, controller manager and scheduler.
type ControlPlane struct {
	// Names are further names and addresses for the API's certificate.
	Names []string `json:"names,omitempty"`
	// ShutdownDelay is how long a stopping API server keeps serving, for the balancer to notice.
	ShutdownDelay          Duration          `json:"shutdownDelay"`
	OIDC                   *OIDC             `json:"oidc,omitempty"`
	APIServerFlags         map[string]string `json:"apiServerFlags,omitempty"`
	ControllerManagerFlags map[string]string `json:"controllerManagerFlags,omitempty"`
	SchedulerFlags         map[string]string `json:"schedulerFlags,omitempty"`
}

// OIDC configures login through an identity provider.
type OIDC struct {
	IssuerURL     string `json:"issuerUrl"`
	ClientID      string `json:"clientId"`
	UsernameClaim string `json:"usernameClaim"`
	GroupsClaim   string `json:"groupsClaim"`
	CA            string `json:"ca,omitempty"`
	// Roles maps a ClusterRole to the groups that get it.
	Roles map[string][]string `json:"roles,omitempty"`
}

// Kubelet configures a Kubernetes node.
type Kubelet struct {
	Labels      map[string]string `json:"labels,omitempty"`
	Taints      []Taint           `json:"taints,omitempty"`
	LogSizeMiB  int               `json:"logSizeMiB"`
	LogFiles    int               `json:"logFiles"`
	Flags       map[string]string `json:"flags,omitempty"`
	ProxyFlags  map[string]string `json:"proxyFlags,omitempty"`
	Unavailable int               `json:"unavailable"`
}

// Taint is a Kubernetes node taint.
type Taint struct {
	Key    string `json:"key"`
	Value  string `json:"value,omitempty"`
	Effect string `json:"effect"`
}

// Keys holds a group's share of the cluster's key material, in PEM unless noted.
type Keys struct {
	Kubernetes     Authority `json:"kubernetes,omitzero"`
	Etcd           Authority `json:"etcd,omitzero"`
	FrontProxy     Authority `json:"frontProxy,omitzero"`
	ServiceAccount string    `json:"serviceAccount,omitempty"`
	// Encryption is the base64 key that encrypts Secrets in etcd.
	Encryption string `json:"encryption,omitempty"`
	// JoinToken is the bootstrap token with which workers ask for their certificates.
	JoinToken string `json:"joinToken,omitempty"`
}

// Authority is one certificate authority.
type Authority struct {
	// Trust is the bundle to verify against. It holds two roots during a rotation.
	Trust       string `json:"trust"`
	Certificate string `json:"certificate"`
	Key         string `json:"key,omitempty"`
}

// Duration is a time.Duration that is written as text, such as "1h30m".
type Duration time.Duration

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil {
		return fmt.Errorf("use a length of time with its unit, such as 90s, 30m or 6h")
	}
	*d = Duration(parsed)
	return nil
}

func (d Duration) String() string { return time.Duration(d).String() }

// RunsEtcd reports whether the group's machines are etcd's members.
func (n *Node) RunsEtcd() bool { return n.Etcd != nil && n.Etcd.Spec == "" }

// Listed reports whether members has one of that name.
func Listed(members []Member, name string) bool {
	return slices.ContainsFunc(members, func(m Member) bool { return m.Name == name })
}
