package addons

import (
	"net/netip"
	"strings"

	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/release"
	"github.com/slipway/slipway/internal/spec"
)

// System is the namespace that Pod Security exempts, and the only one whose pods may use the host's network.
const System = "kube-system"

// Addon is all that one add-on brings.
type Addon struct {
	// Name is its config key below slipway:addons.
	Name string
	// Releases are installed in order, and Objects after them.
	Releases []Release
	Objects  []Values
	// Patches set fields that a chart has no value for. Each names an object of a release.
	Patches []Values
	// Images lists what it pulls, as upstream names it, for a cloud's own mirror to hold.
	Images []string
	Flows  []firewall.Flow
}

// Release is one installed chart.
type Release struct {
	Name, Namespace string
	// Privileged exempts the namespace from Pod Security.
	Privileged bool
	// Chart is the URL of an archive, or an oci:// reference with its version.
	Chart  string
	Values Values
	// Unready says that its pods cannot become ready before the add-on's Patches.
	Unready   bool
	Overrides Overrides
}

// Source returns where the chart comes from: where the user says, or else the mirror, or else upstream.
func (r Release) Source(mirror spec.Mirror) string {
	scheme, place, _ := strings.Cut(r.Chart, "://")
	switch {
	case r.Overrides.Chart != "":
		return r.Overrides.Chart
	case scheme != "oci":
		return release.URL(mirror.Files, place)
	}
	return "oci://" + mirror.Image(place)
}

// Cluster is what add-ons need to know of the cluster.
type Cluster struct {
	Kubernetes, CNI, Domain string
	Network                 netip.Prefix
	Airgapped               bool
	ControlPlanes           int
	// Pools are in the order of their names.
	Pools []Pool
	// Mirrored says that images come from a mirror.
	Mirrored bool
	// Authority changes with each stage of a rotation of the cluster's CA. It may be a Pulumi output.
	Authority any
	Drivers
}

// Pool is a pool of workers.
type Pool struct {
	Name     string
	Min, Max int
	Edge     bool
	Taints   []spec.Taint
	// Disks are by storage tier.
	Disks map[string]Disk
	// ID is that of its scaling group. It may be a Pulumi output.
	ID any
}

// Disk is a block device that every machine of a pool has.
type Disk struct {
	Device string
	// Thick volumes take their space when they are made.
	Thick bool
}

// Drivers is what a cloud gives add-ons. Every field is optional.
type Drivers struct {
	// Mirror is the URL of a registry of the cloud's that holds the add-ons' Images. It may be a Pulumi output.
	Mirror any
	// Storage provides the default StorageClass. Without it LINSTOR does, on the pools' disks.
	Storage *Addon
	// Accounts gives service accounts their roles.
	Accounts *Addon
	// Autoscaler holds the chart's values for this cloud.
	Autoscaler Values
	// Balancer holds the annotations of the ingress's Service, and is nil if the cloud makes no load balancers.
	Balancer Values
}

// tolerations returns what lets a pod onto every node of these pools.
func tolerations(pools []Pool) []Values {
	all, seen := []Values{}, map[string]bool{}
	for _, pool := range pools {
		for _, taint := range pool.Taints {
			if !seen[taint.Key] {
				all = append(all, Values{"key": taint.Key, "operator": "Exists"})
			}
			seen[taint.Key] = true
		}
	}
	return all
}

func (c Cluster) poolsWith(has func(Pool) bool) (pools []Pool) {
	for _, pool := range c.Pools {
		if has(pool) {
			pools = append(pools, pool)
		}
	}
	return pools
}

// OnControlPlane returns the node selector and the tolerations of a pod that runs on the control plane.
func OnControlPlane() (Values, []Values) {
	return Values{spec.ControlPlaneRole: ""}, []Values{{"key": spec.ControlPlaneRole, "operator": "Exists"}}
}

// Anywhere returns the tolerations of an ordinary pod: the control plane takes it if no pool is sure to.
func (c Cluster) Anywhere() []Values {
	if len(c.poolsWith(func(p Pool) bool { return p.Min > 0 && len(p.Taints) == 0 })) > 0 {
		return []Values{}
	}
	_, all := OnControlPlane()
	return all
}

func between(protocol firewall.Protocol, port int, why string) firewall.Flow {
	return firewall.Flow{From: firewall.Nodes, To: firewall.Nodes, Protocol: protocol, FirstPort: port, LastPort: port, Why: why}
}

func from(source netip.Prefix, port int, why string) firewall.Flow {
	return firewall.Flow{Range: source, To: firewall.Nodes, Protocol: firewall.TCP, FirstPort: port, LastPort: port, Why: why}
}
