package xen_test

import (
	"fmt"
	"strings"
	"testing"
)

const storageClass = "kubernetes:storage.k8s.io/v1:StorageClass"

func TestAddonsOfTheExample(t *testing.T) {
	r := run(t, "")
	r.ExpectInstalled(t, "xen")
	r.One(t, "kubernetes:piraeus.io/v1:LinstorSatelliteConfiguration", "addons-pool-general").Expect(t,
		`spec.nodeSelector["slipway.io/pool"]`, r.Published(t, "pool-general").Kubelet.Labels["slipway.io/pool"],
		"spec.storagePools[0].name", "ssd", "spec.storagePools[0].source.hostDevices", "[/dev/xvdb]",
		"spec.storagePools[1].name", "hdd", "spec.storagePools[1].source.hostDevices", "[/dev/xvdc]")
}

func TestOneClassForEachTier(t *testing.T) {
	r := run(t, `mirror: {images: 'https://mirror.example'}, addons: {storage: {reclaim: Delete}}, nodePools: {
		fast: {count: 1, taints: ['db=yes:NoSchedule'], disks: {nvme: {sizeGiB: 10, repositories: [ssd-a], provisioning: thick}}},
		bulk: {count: 3, firstAddress: 10.200.0.40, disks: {hdd: {sizeGiB: 10, repositories: [bulk]}}}, plain: {count: 1, firstAddress: 10.200.0.50}}`)
	r.ExpectInstalled(t, "xen-tiers")
	const copies, isDefault = `parameters["linstor.csi.linbit.com/placementCount"]`, `metadata.annotations["storageclass.kubernetes.io/is-default-class"]`
	r.One(t, storageClass, "addons-nvme").Expect(t, copies, "1", isDefault, "true", "reclaimPolicy", "Delete")
	r.One(t, storageClass, "addons-hdd").Expect(t, copies, "2", isDefault, "")
	if classes := r.Of(storageClass); len(classes) != 2 {
		t.Errorf("there are %d classes", len(classes))
	}
}

func TestStorageNeedsItsMachines(t *testing.T) {
	for changes, want := range map[string]string{
		"nodePools: {general: {count: 1}}": "slipway:addons.storage is set: no machine has a disk for it",
		"addons: {storage: {replicas: 4}}": "slipway:addons.storage.replicas is 4: each copy needs a machine, and tier ssd has 3",
	} {
		if _, err := try(t, changes); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s:\ngot  %v\nwant %s", changes, err, want)
		}
	}
}
