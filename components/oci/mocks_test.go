package oci_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/slipway/slipway/test/mock"
)

const (
	instance      = "oci:Core/instance:Instance"
	configuration = "oci:Core/instanceConfiguration:InstanceConfiguration"
	pool          = "oci:Core/instancePool:InstancePool"
	subnet        = "oci:Core/subnet:Subnet"
	securityRule  = "oci:Core/networkSecurityGroupSecurityRule:NetworkSecurityGroupSecurityRule"
	balancer      = "oci:NetworkLoadBalancer/networkLoadBalancer:NetworkLoadBalancer"
	backendSet    = "oci:NetworkLoadBalancer/backendSet:BackendSet"
	policy        = "oci:Identity/policy:Policy"
	dynamicGroup  = "oci:Identity/dynamicGroup:DynamicGroup"
	bucket        = "oci:ObjectStorage/bucket:Bucket"

	// ids starts the value of slipway:oci.
	ids = "tenancyId: ocid1.tenancy.oc1..example, compartmentId: ocid1.compartment.oc1..example"
	// launch starts the paths of a pool's instance in its configuration.
	launch = "instanceDetails.launchDetails."
)

type tree = map[string]any

// tenancy is OCI under mocks.
type tenancy struct{ *mock.Run }

func shapes(domain string) []tree {
	flexible := func(name string, least, most float64, localDisks int) tree {
		return tree{
			"name": name, "isFlexible": true, "localDisks": localDisks, "ocpuOptions": []tree{{"min": least, "max": most}},
			"memoryOptions": []tree{{"minInGbs": 1, "maxInGbs": 512, "minPerOcpuInGbs": 1, "maxPerOcpuInGbs": 64}},
		}
	}
	all := []tree{
		flexible("VM.Standard.E5.Flex", 1, 94, 0), flexible("VM.Standard.A1.Flex", 1, 76, 0), flexible("VM.Standard.A2.Flex", 1, 78, 0),
		flexible("VM.DenseIO.E5.Flex", 8, 48, 1), {"name": "BM.Standard.E5.192"},
	}
	if strings.HasSuffix(domain, "AD-2") {
		all = append(all, tree{"name": "VM.GPU.A10.1", "gpus": 1})
	}
	return all
}

// answer finds whatever is looked up, unless it is called missing.
func answer(region, function string, in mock.Resource) (tree, error) {
	if strings.Contains(fmt.Sprint(in.Inputs), "missing") {
		return nil, errors.New("NotAuthorizedOrNotFound")
	}
	domains := []tree{{"name": "Uocm:X-AD-3"}, {"name": "Uocm:X-AD-1"}, {"name": "Uocm:X-AD-2"}}
	if strings.HasPrefix(region, "ap-") {
		domains = domains[1:2]
	}
	system, id := "Canonical Ubuntu", in.Get("subnetId")
	if strings.HasSuffix(in.Get("imageId"), "oraclelinux") {
		system = "Oracle Linux"
	}
	found := tree{
		"compartmentId": "ocid1.compartment.oc1..network", "vcnId": "ocid1.vcn.oc1.phx.example", "prohibitPublicIpOnVnic": !strings.HasSuffix(id, "public"),
		"cidrBlock": map[bool]string{true: "10.20.1.0/24", false: "10.20.2.0/24"}[strings.HasSuffix(id, "fixed")],
	}
	for suffix, change := range map[string][2]string{
		"zonal": {"availabilityDomain", "Uocm:X-AD-1"}, "foreign": {"vcnId", "ocid1.vcn.oc1.phx.other"}, "outside": {"cidrBlock", "172.16.0.0/24"},
	} {
		if strings.HasSuffix(id, suffix) {
			found[change[0]] = change[1]
		}
	}
	return map[string]tree{
		"getRegionSubscriptions": {"regionSubscriptions": []tree{{"regionName": "uk-london-1", "isHomeRegion": true}, {"regionName": region}}},
		"getAvailabilityDomains": {"availabilityDomains": domains},
		"getNamespace":           {"namespace": "acme"},
		"getShapes":              {"shapes": shapes(in.Get("availabilityDomain"))},
		"getImages":              {"images": []tree{{"id": "newest for " + in.Get("shape"), "operatingSystem": system}, {"id": "older"}}},
		"getImage":               {"operatingSystem": system},
		"getServices":            {"services": []tree{{"id": "storage", "cidrBlock": "oci-x-objectstorage"}, {"id": "all", "cidrBlock": "all-x-services"}}},
		"getVcn":                 {"compartmentId": "ocid1.compartment.oc1..network", "cidrBlocks": []string{"172.16.0.0/16", "10.20.0.0/16"}},
		"getSubnet":              found,
		"getPrivateIps":          {"privateIps": []tree{{"id": "id of " + in.Get("ipAddress")}}},
	}[function], nil
}

// try runs the program on an example, with the top-level keys of changes put in.
func try(t *testing.T, example, changes string) (tenancy, error) {
	t.Helper()
	y, config := prepare(t, example, changes)
	return y, y.Try("prod", config)
}

func prepare(t testing.TB, example, changes string) (tenancy, map[string]string) {
	t.Helper()
	config := mock.Example(t, example, changes)
	y := tenancy{&mock.Run{
		WasReady: true,
		Answer: func(function string, in mock.Resource) (tree, error) {
			return answer(config["oci:region"], function, in)
		},
		Extra: func(name string) tree {
			return tree{
				"privateIp": "private of " + name, "publicIp": "public of " + name, "natIp": "192.0.2.1", "ipAddress": "192.0.2.2", "privateEndpointIpAddress": "10.0.32.7",
				"ipAddresses": []tree{{"ipAddress": "10.0.32.5", "isPublic": false}, {"ipAddress": "192.0.2.3", "isPublic": true}},
			}
		},
	}}
	return y, config
}

func run(t *testing.T, example, changes string) tenancy {
	t.Helper()
	y, err := try(t, example, changes)
	if err != nil {
		t.Fatal(err)
	}
	return y
}

// userData returns that of an instance or of a configuration.
func userData(r mock.Resource) string {
	text, _ := base64.StdEncoding.DecodeString(r.Get("metadata.user_data") + r.Get(launch+"metadata.user_data"))
	return string(text)
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}
