package addons

import (
	"cmp"
	_ "embed" // for the images
	"fmt"

	"github.com/slipway/slipway/internal/spec"
)

// tiers are in the order in which one becomes the default class.
var tiers = []string{"ssd", "nvme", "hdd"}

//go:embed linstor-images.yaml
var linstorImages string

func (p Pool) hasDisks() bool { return len(p.Disks) > 0 }

// machinesWith counts the machines that have a disk of a tier.
func (c Cluster) machinesWith(tier string) (count int) {
	for _, pool := range c.poolsWith(func(p Pool) bool { return p.Disks[tier].Device != "" }) {
		count += pool.Min
	}
	return count
}

func linstor(s *StorageSettings, c Cluster) Addon {
	pools := c.poolsWith(Pool.hasDisks)
	// DRBD sets these two taints on a node that has lost its storage.
	own := Pool{Taints: []spec.Taint{{Key: "drbd.linbit.com/lost-quorum"}, {Key: "drbd.linbit.com/force-io-error"}}}
	values := Nest(Values{
		"installCRDs": true, "operator.image.repository": Image("quay.io/piraeusdatastore/piraeus-operator"),
		"tolerations": append(tolerations([]Pool{own}), c.Anywhere()...), "podAnnotations": RestartOn(c.Authority),
	})
	if c.Mirrored {
		values["imageConfigOverride"] = Objects(linstorImages, Values{
			"$PIRAEUS": Image("quay.io/piraeusdatastore"), "$SIDECARS": Image("registry.k8s.io/sig-storage"),
		})
	}
	a := Addon{Releases: []Release{{
		Name: "piraeus", Namespace: "piraeus-datastore", Privileged: true, Values: values, Overrides: s.Overrides,
		Chart: "oci://ghcr.io/piraeusdatastore/piraeus-operator/piraeus:2.10.2",
	}}}
	var names []any
	for _, pool := range pools {
		names = append(names, pool.Name)
		a.Objects = append(a.Objects, piraeus("LinstorSatelliteConfiguration", "pool-"+pool.Name,
			Values{"nodeSelector": Values{spec.PoolLabel: pool.Name}, "storagePools": storagePools(pool)}))
	}
	a.Objects = append(a.Objects, piraeus("LinstorCluster", "linstorcluster", Nest(Values{
		"tolerations":                    tolerations(pools),
		"nodeAffinity.nodeSelectorTerms": []Values{{"matchExpressions": []Values{{"key": spec.PoolLabel, "operator": "In", "values": names}}}},
	})))
	first := true
	for _, tier := range tiers {
		if machines := c.machinesWith(tier); machines > 0 {
			a.Objects = append(a.Objects, s.Class(tier, "linstor.csi.linbit.com", first, Values{
				"linstor.csi.linbit.com/storagePool":             tier,
				"linstor.csi.linbit.com/placementCount":          fmt.Sprint(cmp.Or(s.Replicas, min(machines, 2))),
				"linstor.csi.linbit.com/allowRemoteVolumeAccess": "true",
				"csi.storage.k8s.io/fstype":                      "ext4",
			}))
			first = false
		}
	}
	return a
}

func storagePools(pool Pool) (all []Values) {
	for _, tier := range tiers {
		if disk, ok := pool.Disks[tier]; ok {
			kind, lvm := "lvmThinPool", Values{"volumeGroup": "linstor_" + tier, "thinPool": tier}
			if disk.Thick {
				kind, lvm = "lvmPool", Values{"volumeGroup": "linstor_" + tier}
			}
			all = append(all, Values{"name": tier, kind: lvm, "source": Values{"hostDevices": []any{disk.Device}}})
		}
	}
	return all
}

func piraeus(kind, name string, spec Values) Values {
	return Values{"apiVersion": "piraeus.io/v1", "kind": kind, "metadata": Values{"name": name}, "spec": spec}
}
