package xen_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/standin/xen"
	"github.com/slipway/slipway/test/mock"
)

func TestRefusals(t *testing.T) {
	const dns = "dns: {name: k8s.example.com, "
	for changes, want := range map[string][]string{
		"xen: null": {"xen.pool is missing", "xen.template is missing", "xen.network is missing", "xen.repositories is missing"},
		"xen: {pool: none, template: t, network: net, repositories: r}":               {"xen.pool is none: Xen Orchestra must answer"},
		"xen: {pool: lab, template: none, network: none, repositories: [r, none]}":    {"xen.template is none", "xen.network is none", "xen.repositories[1] is none"},
		"xen: {pool: lab, template: t, network: net, repositories: [r, r]}":           {"xen.repositories[1] is r: it is listed twice"},
		"xen: {pool: lab, template: t, network: net, repositories: a, hosts: host-b}": {"xen.repositories is [a]: none of the hosts"},
		site("hosts: [host-z]"):                             {"xen.hosts[0] is host-z: the pool's hosts are host-a, host-b, host-c"},
		site("tags: {generel: [a]}"):                        {"xen.tags.generel is not a group"},
		"tags: {slipway.io/cluster: other}":                 {"tags.slipway.io/cluster is"},
		"controlPlane: {size: t3.large, image: none}":       {"controlPlane.size is t3.large", "controlPlane.image is none"},
		"controlPlane: {diskType: gp3, diskIops: 3000}":     {"controlPlane.diskType is gp3", "controlPlane.diskIops is 3000"},
		"etcd: {volumeGiB: 30}":                             {"etcd.volumeGiB is 30"},
		"ssh: {publicKey: nonsense}":                        {"ssh.publicKey is not one public key"},
		"network: {}":                                       {"network.cidr is missing"},
		"network: {cidr: 'fd00::/64'}":                      {"network.cidr is fd00::/64"},
		"network: {cidr: 10.200.0.0/24, gateway: 10.9.0.1}": {"network.gateway is 10.9.0.1"},
		"api: {address: 10.200.0.12}":                       {"controlPlane.firstAddress is 10.200.0.11"},
		"nodePools: {general: {min: 1, max: 3}}":            {"nodePools.general.min is 1"},
		"nodePools: {general: {count: 1, disks: {ssd: {device: /dev/sdb}}}}": {
			"nodePools.general.disks.ssd.sizeGiB is missing", "nodePools.general.disks.ssd.repositories is missing", "nodePools.general.disks.ssd.device is",
		},
		"nodePools: {general: {count: 1, disks: {ssd: {sizeGiB: 1, repositories: a}, hdd: {sizeGiB: 1, repositories: b}}}}": {
			"nodePools.general.disks cannot be placed",
		},
		dns + "publicZone: example.com}": {"dns.publicZone is", "dns.server is missing", "dns.keyName is missing", "dns.keySecret is missing"},
		dns + "server: 'ns:x', keyName: 'a b', keySecret: 'hush!', keyAlgorithm: hmac-md5}": {
			"dns.server is ns:x", `dns.keyName is "a b"`, "dns.keySecret is not base64", "dns.keyAlgorithm is hmac-md5",
		},
	} {
		r, err := try(t, changes, func(p *xen.Pool, _ *mock.Run) {
			p.Missing, p.Local = []string{"none"}, map[string]string{"a": "host-a", "b": "host-b"}
		})
		for _, part := range want {
			if !strings.Contains(fmt.Sprint(err), "slipway:"+part) {
				t.Errorf("%s: want %q in: %v", changes, part, err)
			}
		}
		if len(r.Resources) > 0 || strings.Contains(fmt.Sprint(err), "hush") {
			t.Errorf("%s: resources were registered, or a secret printed: %v", changes, err)
		}
	}
}
