package oci_test

import (
	"fmt"
	"testing"

	"github.com/slipway/slipway/test/mock"
)

func TestAddons(t *testing.T) {
	y := run(t, "oci", `mirror: {images: 'https://mirror.example'}, nodePools: {general: {min: 1, max: 5}, gpu: {count: 1, taints: ['gpu=yes:NoSchedule']}},
		addons: {ingress: {}, storage: {}, autoscaler: {}, gpu: {}}`)
	y.ExpectInstalled(t, "oci")
	y.One(t, mock.Release, "addons-cluster-autoscaler").Expect(t,
		"values.autoscalingGroups", "[map[maxSize:5 minSize:1 name:pool-general]]", "values.image.tag", "v1.35.2")
	contains(t, y.One(t, "kubernetes:core/v1:ConfigMap", "addons-oci-csi").Get(`data["config.yaml"]`), "useInstancePrincipals: true", "blockVolume:")
}

func TestAddonsThatOCIRefuses(t *testing.T) {
	_, err := try(t, "oci", `addons: {ingress: {}, storage: {values: {a: b}}},
		oci: {tenancyId: ocid1.tenancy.oc1..example, compartmentId: ocid1.compartment.oc1..example, vcn: {id: ocid1.vcn.oc1.phx.example, subnet: ocid1.subnet.oc1.phx.pools}}`)
	contains(t, fmt.Sprint(err), "slipway:addons.storage has a chart or values", "slipway:oci.vcn.serviceSubnet is missing")
}
