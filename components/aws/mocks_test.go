package aws_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/slipway/slipway/test/mock"
)

var examples = []string{"prod", "aws-edge", "aws-hard-way", "aws-airgapped", "aws-existing-vpc"}

const (
	instance = "aws:ec2/instance:Instance"
	template = "aws:ec2/launchTemplate:LaunchTemplate"
	// infraID is as long as OpenShift's name for a cluster can be.
	infraID = "okd-00000000000000000-abcde"
	// bucket is as long as a bucket's name can be.
	bucket = "store-00000000000000000000000000000000000000000000000000000000"
)

// account is AWS under mocks.
type account struct{ *mock.Run }

func (a account) first(kind string) mock.Resource { return a.Of(kind)[0] }

// answer finds whatever is looked up, unless it is called missing.
func answer(region, function string, in mock.Resource) (map[string]any, error) {
	if strings.Contains(fmt.Sprint(in.Inputs), "missing") {
		return nil, errors.New("nothing matches")
	}
	partition := "aws"
	for prefix, name := range map[string]string{"cn-": "aws-cn", "us-gov-": "aws-us-gov", "eusc-": "aws-eusc"} {
		if strings.HasPrefix(region, prefix) {
			partition = name
		}
	}
	architecture := "x86_64"
	if strings.Contains(in.Get("instanceType"), "g.") {
		architecture = "arm64"
	}
	cpus := 2
	if strings.HasSuffix(in.Get("instanceType"), "xlarge") {
		cpus = 4
	}
	answers := map[string]map[string]any{
		"getRegion": {"name": region}, "getPartition": {"partition": partition}, "getCallerIdentity": {"accountId": "111111111111"},
		"getAvailabilityZones": {"names": []string{region + "d", region + "c", region + "b", region + "a"}},
		"getInstanceType":      {"supportedArchitectures": []string{architecture}, "defaultVcpus": cpus, "memorySize": cpus << 12},
		"getNatGateways":       {"ids": []string{"nat-1"}}, "getNatGateway": {"publicIp": "192.0.2.1"},
		"getAmi": {
			"id": fmt.Sprint("ami of ", in.Get("owners"), in.Get("filters[0].values"), in.Get("filters[1].values")), "rootDeviceName": "/dev/sda1",
			"blockDeviceMappings": []map[string]any{{"deviceName": "/dev/sda1", "ebs": map[string]any{"volume_size": "12"}}},
		},
		"getVpc": {"cidrBlock": "10.0.0.0/16", "enableDnsSupport": true, "enableDnsHostnames": true}, "getZone": {"zoneId": "public"},
		"getVpcEndpointService": {"serviceName": in.Get("filters[0].values[1]")},
	}
	// The last but one character of a subnet's id is its zone.
	if id := in.Get("id"); strings.HasPrefix(id, "subnet-") {
		answers["getSubnet"] = map[string]any{"availabilityZone": region + id[len(id)-2:len(id)-1], "cidrBlock": fmt.Sprintf("10.0.%d.0/24", id[8]+id[len(id)-2])}
	}
	return answers[function], nil
}

// try runs the program on an example, with the top-level keys of changes put in.
func try(t *testing.T, example, changes string) (account, error) {
	t.Helper()
	a, config := prepare(t, example, changes)
	return a, a.Try("prod", config)
}

func prepare(t testing.TB, example, changes string) (account, map[string]string) {
	t.Helper()
	config := mock.Example(t, example, changes)
	a := account{&mock.Run{
		WasReady: true,
		Answer: func(function string, in mock.Resource) (map[string]any, error) {
			return answer(config["aws:region"], function, in)
		},
		Extra: func(name string) map[string]any {
			return map[string]any{
				"bucket": bucket, "arn": name, "dnsName": "balancer.example", "keyName": "key", "latestVersion": 7, "allocationId": name, "zoneId": name,
				"infraId": infraID, "secret": "key's secret", "master": "pointer", "kubeconfig": "admin", "password": "word", "router": "router.example",
				"image": "ami-stream", "imageRegion": "us-east-1", "publicIp": "192.0.2.7",
			}
		},
	}}
	return a, config
}

func run(t *testing.T, example, changes string) account {
	t.Helper()
	a, err := try(t, example, changes)
	if err != nil {
		t.Fatal(err)
	}
	return a
}
