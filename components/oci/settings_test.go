package oci_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
)

func own(settings string) string { return "oci: {" + ids + ", " + settings + "}" }

func TestRefusals(t *testing.T) {
	t.Setenv("OCI_REGION", "")
	t.Setenv("TF_VAR_region", "")
	vcn := func(subnet, more string) string {
		return own("vcn: {id: ocid1.vcn.oc1.phx.example, fixedSubnet: ocid1.subnet.oc1.phx.fixed, subnet: ocid1.subnet.oc1.phx." + subnet + more + "}")
	}
	workers := func(settings string) string { return "nodePools: {general: {count: 3, " + settings + "}}" }
	var ranges []string
	for i := range 120 {
		ranges = append(ranges, fmt.Sprintf("198.51.100.%d/32", i))
	}
	for changes, want := range map[string]string{
		"oci: null":          "slipway:oci.tenancyId is missing|slipway:oci.compartmentId is missing",
		`"oci:region": ""`:   "oci:region is missing",
		`"oci:auth": Token`:  "oci:auth is Token",
		`dns: {name: a.com}`: "slipway:dns is set: cloud oci cannot honour it",
		`oci: {tenancyId: "ocid1.tenancy.oc1..a' or", compartmentId: ocid1.tenancy.oc1..a}`: "slipway:oci.tenancyId is|slipway:oci.compartmentId is ocid1.tenancy",

		"network: {cidr: 10.0.0.0/8}":                                                 "network.cidr is 10.0.0.0/8: use a /16 to a /22",
		"network: {cidr: 10.96.0.0/16}":                                               "network.cidr is 10.96.0.0/16: it overlaps slipway:network.serviceCidr",
		"network: {zones: [AD-4]}":                                                    "network.zones[0] is ad-4: use X-AD-1, X-AD-2, X-AD-3",
		"network: {zones: [AD-1, X-AD-1]}":                                            "network.zones[1] is x-ad-1: it is listed twice",
		"network: {flannelBackend: host-gw}":                                          "network.flannelBackend is host-gw",
		"network: {airgapped: true}":                                                  "api.access is public|network.airgapped is true",
		own("apiBalancer: false"):                                                     "oci.apiBalancer is false: a public API then needs",
		own("bastion: {}, etcdBalancer: {}"):                                          "oci.bastion.allowFrom is missing|oci.etcdBalancer.allowFrom is missing",
		own("controllerVersion: 1.36.0"):                                              "oci.controllerVersion is 1.36.0",
		"etcd: {volumeGiB: 20}":                                                       "etcd.volumeGiB is 20: a block volume has 50 or more",
		"etcd: {count: 3, size: BM.Standard.E5.192}":                                  "etcd.size is BM.Standard.E5.192: these machines have a paravirtualized",
		"tags: {a.b: c, Slipway-x: d, e: f, E: g}":                                    "tags.a.b is c|tags.Slipway-x is d|tags.e is f",
		"api: {allowFrom: [" + strings.Join(ranges, ", ") + "]}":                      "api.allowFrom has too many ranges",
		"ssh: {allowFrom: 10.0.0.0/8, publicKey: " + strings.Repeat("A", 16001) + "}": "has room for 16000 bytes",

		workers("size: VM.Nothing"):                          "general.size is VM.Nothing: the compartment has no",
		workers("size: VM.GPU.A10.1"):                        "X-AD-1 has no VM.GPU.A10.1; set slipway:oci.groups.general.zones to [X-AD-2]",
		workers("size: BM.Standard.E5.192, cpus: 4"):         "its size is fixed",
		workers("cpus: 3"):                                   "general.cpus is 3: VM.Standard.E5.Flex takes 2 to 188, in steps of 2",
		workers("memoryGiB: 65"):                             "general.memoryGiB is 65: VM.Standard.E5.Flex with 2 CPUs takes 1 to 64",
		workers("diskGiB: 40, diskType: gp3, diskIops: 100"): "general.diskGiB is 40|general.diskType is gp3|general.diskIops is 100",
		workers("spot: true"):                                "general.spot is true: cloud oci cannot honour it",
		workers("edge: true, publicAddresses: [a]"):          "general.publicAddresses is [a]",
		workers("image: missing"):                            "general.image is missing: give the OCID or the name",
		workers("image: ocid1.image.oc1.iad.oraclelinux"):    "that is Oracle Linux",

		own("groups: {control-plane: {}}"):                                              "oci.groups.control-plane names no group of machines: use controlPlane, etcd, general",
		own("groups: {etcd: {perZone: {AD-1: 2}}}"):                                     "oci.groups.etcd.perZone adds up to 2: slipway:etcd.count is 3",
		own("groups: {etcd: {perZone: {AD-1: 2, 1: 1}}}"):                               "oci.groups.etcd.perZone.AD-1 is 2: name each",
		own("groups: {etcd: {perZone: {AD-1: 4, AD-2: -1}}}"):                           "oci.groups.etcd.perZone.AD-2 is -1",
		own("groups: {etcd: {perZone: {AD-1: 3}, zones: AD-1}}"):                        "so is zones",
		own("groups: {etcd: {volumeGiB: 50, securityGroups: [a, b, c, d]}}"):            "etcd.volumeGiB is 50: it is for pools|securityGroups[0] is a|leave room for 3",
		own("groups: {general: {volumePath: /data}}"):                                   "oci.groups.general.volumeGiB is missing",
		own("groups: {general: {volumeGiB: 50, volumePath: '/data; reboot'}}"):          "general.volumePath is",
		own("groups: {general: {volumeGiB: 50, volumePath: /var/lib/}}"):                "general.volumePath is /var/lib/",
		own("groups: {a: {perZone: {AD-1: 1}}}") + ", nodePools: {a: {min: 1, max: 2}}": "an autoscaler decides",

		own("vcn: {}"): "oci.vcn.id is missing",
		own("vcn: {id: ocid1.vcn.oc1.phx.missing}"):        "it must be a VCN in us-ashburn-1",
		own("vcn: {id: ocid1.vcn.oc1.phx.example}"):        "oci.vcn.subnet is missing|oci.vcn.fixedSubnet is missing|oci.vcn.publicSubnet is missing",
		vcn("a", ", publicSubnet: ocid1.subnet.oc1.phx.b"): "oci.vcn.publicSubnet is ocid1.subnet.oc1.phx.b: it is private",
		vcn("zonal", ""):                 "it must span the region",
		vcn("foreign", ""):               "it lies in another VCN",
		vcn("outside", "") + ", api: {}": "oci.vcn.subnet has the range 172.16.0.0/24: that lies outside 10.20.0.0/16",
		vcn("a", "") + ", api: {}, network: {podCidr: 10.0.0.0/11}": "network.cidr is 10.20.0.0/16: it overlaps slipway:network.podCidr",
	} {
		y, err := try(t, "oci", changes)
		contains(t, fmt.Sprint(err), strings.Split(want, "|")...)
		if len(y.Resources) > 0 {
			t.Errorf("%.80s: %s was registered first", changes, y.Resources[0].Name)
		}
	}
}

func TestWhatCannotChange(t *testing.T) {
	facts := func(changes string) spec.Facts {
		guard, err := resource.Convert[resource.Guard](run(t, "oci", changes).One(t, resource.GuardToken, "cluster-guard").Inputs.Mappable())
		if err != nil {
			t.Fatal(err)
		}
		return guard.Facts
	}
	before := facts("")
	for changes, key := range map[string]string{
		`"oci:region": us-phoenix-1`: "oci:region", `"oci:region": IAD`: "", "network: {publicMachines: true}": "network.publicMachines",
		"oci: {tenancyId: ocid1.tenancy.oc1..example, compartmentId: ocid1.compartment.oc1..other}": "oci.compartmentId",
		own("groups: {etcd: {zones: [AD-2, AD-3]}}"):                                                "the zone of etcd-0",
		own("groups: {general: {perZone: {AD-1: 3}}}"):                                              "oci.groups.general.perZone",
		own("groups: {etcd: {perZone: {AD-1: 2, AD-2: 1}}}, bastion: {allowFrom: 10.0.0.0/8}"):      "",
		"network: {zones: [ad-1, X-AD-2, 'Uocm:X-AD-3']}":                                           "",
	} {
		if err := before.AllowFixed(facts(changes)); (err == nil) != (key == "") || !strings.Contains(fmt.Sprint(err), key) {
			t.Errorf("%s: %v", changes, err)
		}
	}
}
