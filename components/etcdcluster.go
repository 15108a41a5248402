package components

import (
	"cmp"
	"net/netip"
	"regexp"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/internal/spec"
)

// EtcdSettings configures etcd, and its machines if it has its own.
type EtcdSettings struct {
	Count *int `json:"count" min:"1" max:"7" doc:"Machines of its own: 1, 3, 5 or 7. Default: etcd runs on the control plane."`
	Shape
	FirstAddress netip.Addr        `json:"firstAddress" doc:"Address of the first machine. Default: host 20 of the fixed subnet."`
	VolumeGiB    int               `json:"volumeGiB" needs:"disks" min:"10" max:"1024" doc:"Size of each member's data volume. Default: 20."`
	Flags        map[string]string `json:"flags" numbers:"true" doc:"Extra flags for etcd."`
	Snapshots    SnapshotSettings  `json:"snapshots" doc:"Scheduled snapshots to the store."`
	RestoreFrom  string            `json:"restoreFrom" doc:"A snapshot to restore, once: its name, or its URL in another cluster's store."`
	// Names are those of a balancer that the cloud's Plan puts before etcd. They go into etcd's certificate.
	Names []string
}

// SnapshotSettings schedules etcd's snapshots.
type SnapshotSettings struct {
	Every    Duration        `json:"every" default:"1h" doc:"Time between snapshots. At least 10s."`
	KeepDays int             `json:"keepDays" default:"14" min:"1" max:"3650" doc:"Days after which a snapshot is deleted."`
	Bucket   *BucketSettings `json:"bucket" needs:"lan" doc:"An S3-compatible bucket for the snapshots. Default: a copy on every core machine."`
}

// DefaultKeepDays is the default of SnapshotSettings.KeepDays.
const DefaultKeepDays = 14

// Dedicated reports whether etcd has machines of its own.
func (s *EtcdSettings) Dedicated() bool { return s.Count != nil }

var snapshotPattern = regexp.MustCompile(`^([a-z0-9]+://.+/` + spec.SnapshotPrefix + `)?[\w-][\w.-]*\.db(\?.+)?$`)

func (s *EtcdSettings) check(p *Problems) {
	if s.Dedicated() {
		s.complete("small")
		checkOdd("etcd.count", *s.Count, "", p)
	} else if (s.Shape != Shape{} || s.FirstAddress.IsValid()) && !p.Has("etcd.count") {
		p.Say("etcd.count", settings.Missing, "without it etcd has no machines of its own to take a size, disk, image or address")
	}
	checkFlags("etcd.flags", s.Flags, p, "name", "data-dir", "wal-dir", "force-new-cluster", "initial-cluster", "initial-cluster-state",
		"initial-cluster-token", "listen-client-urls", "listen-peer-urls", "advertise-client-urls", "initial-advertise-peer-urls")
	if every := time.Duration(s.Snapshots.Every); every < 10*time.Second {
		p.Add("etcd.snapshots.every", every, "use 10s or more")
	} else if keep := time.Duration(s.Snapshots.KeepDays) * 24 * time.Hour; keep > 0 && every > keep/2 {
		p.Add("etcd.snapshots.every", every, "a snapshot could expire before the next two are taken; raise slipway:etcd.snapshots.keepDays")
	}
	if s.RestoreFrom != "" && !snapshotPattern.MatchString(s.RestoreFrom) {
		p.Add("etcd.restoreFrom", s.RestoreFrom, "name one snapshot as make status lists it, or give its URL in another store")
	}
}

func checkOdd(key string, count int, more string, p *Problems) {
	if count%2 == 0 && !p.Has(key) {
		p.Add(key, count, "an even count survives no more failures than %d; use 1, 3, 5 or 7%s", count-1, more)
	}
}

// EtcdClusterArgs are the inputs of an EtcdCluster.
type EtcdClusterArgs struct {
	Cluster        *Cluster
	SecurityGroups *SecurityGroups
	Pki            *Pki
}

// EtcdCluster is etcd, on machines of its own or stacked on the control plane.
type EtcdCluster struct {
	pulumi.ResourceState

	// Machines is empty when etcd is stacked.
	Machines []*Machine

	description *spec.Etcd
	volumeGiB   int
	// published is the spec of dedicated machines.
	published *bind.Resource
	// snapshot is there while a restore is asked for.
	snapshot []pulumi.Resource
}

// NewEtcdCluster describes etcd to the control plane, and makes its machines if it has its own.
func NewEtcdCluster(ctx *pulumi.Context, name string, args *EtcdClusterArgs, opts ...pulumi.ResourceOption) (*EtcdCluster, error) {
	c, s := args.Cluster, args.Cluster.Settings.Etcd
	e := &EtcdCluster{volumeGiB: cmp.Or(s.VolumeGiB, 20), description: &spec.Etcd{
		Members:          members(c.Machines[spec.ControlPlaneGroup]),
		SnapshotInterval: s.Snapshots.Every, RestoreFrom: spec.SnapshotName(s.RestoreFrom), Flags: s.Flags, Names: s.Names,
	}}
	err := ctx.RegisterComponentResource("slipway:index:EtcdCluster", name, e, opts...)
	if err != nil {
		return nil, err
	}
	if s.RestoreFrom != "" {
		snapshot, err := c.register(ctx, resource.SnapshotToken, name+"-restore", resource.Snapshot{From: s.RestoreFrom}, nil, c.child(e)...)
		if err != nil {
			return nil, err
		}
		e.snapshot = []pulumi.Resource{snapshot}
	}
	if s.Dedicated() {
		e.description.Members = members(c.Machines[spec.EtcdGroup])
		e.published, err = c.publish(ctx, name, s.Shape, spec.Node{Group: spec.EtcdGroup, Etcd: e.description},
			pulumi.Map{"etcd": args.Pki.Etcd.private()}, nil, c.child(e, append(e.snapshot, args.SecurityGroups)...)...)
		if err != nil {
			return nil, err
		}
		e.Machines, err = c.addMachines(ctx, name, &row{
			GroupArgs:     GroupArgs{Group: spec.EtcdGroup, Shape: s.Shape, Firewall: c.Settings.FirewallGroups(spec.EtcdGroup)},
			etcdVolumeGiB: e.volumeGiB, after: []pulumi.Resource{e.published},
		}, c.child(e, args.SecurityGroups)...)
		if err != nil {
			return nil, err
		}
	}
	return e, ctx.RegisterResourceOutputs(e, pulumi.Map{"members": pulumi.Int(len(e.description.Members))})
}
