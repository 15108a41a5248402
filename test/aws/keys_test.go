//go:build e2e

package aws_test

import (
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/stacks"
)

// base is laid over prod.yaml for the cluster that the changes are tried on.
const base = `protect: false, network: {zones: [eu-west-1a]}, ssh: {allowFrom: [203.0.113.0/24]}, dns: {name: k8s.example.com},
	controlPlane: {image: self/hardened-*},
	nodePools: {general: {count: 2}, fixed: {count: 2, fixedAddresses: true}, edge: {count: 1, edge: true}}`

func inTurn(verb, group string) string {
	return verb + " " + group + "-0 > " + verb + " " + group + "-1 > " + verb + " " + group + "-2"
}

func everything(verb string) string {
	return inTurn(verb, "etcd") + " > " + inTurn(verb, "control-plane") + strings.ReplaceAll(" > X edge-0, X fixed-0, roll general > X fixed-1", "X", verb)
}

const (
	untouched = ""
	fixed     = "refused: cannot change"
	foreign   = "refused: cannot honour"
	// Every run tries the changes that start with this, and a thorough one all.
	always = "!"
)

// changes holds a key with its new value, further changes after a ";", and the order that the plan must have.
// Of a refusal it holds a part, and the refusal must name the key.
var changes = map[string]string{
	"cloud: local; ssh: null, dns: null, network: null, api: null, nodePools: null, controlPlane: null, kubernetes: null": fixed,
	`!"aws:region": eu-west-2; network: {zones: [eu-west-2a]}`:                                                            fixed,
	"!name: renamed":                     fixed,
	"protect: true":                      untouched,
	"cni: none":                          fixed,
	"!tags: {team: a}":                   everything("adjust"),
	"!kubernetes.version: 1.37.1":        untouched,
	"kubernetes.version: 1.35.9":         "refused: cannot go back",
	"kubernetes.logs.maxSizeMiB: 10":     untouched,
	"kubernetes.logs.maxFiles: 3":        untouched,
	"kubernetes.flags.apiServer: {v: 2}": untouched, "kubernetes.flags.controllerManager: {v: 2}": untouched,
	"kubernetes.flags.scheduler: {v: 2}": untouched, "kubernetes.flags.kubelet: {v: 2}": untouched, "kubernetes.flags.proxy: {v: 2}": untouched,
	"versions.etcd: 3.6.18": untouched, "versions.containerd: 2.3.9": untouched, "versions.runc: 1.4.2": untouched,
	"versions.cniPlugins: 1.10.1": untouched, "versions.flannel: 0.28.12": untouched, "versions.coredns: 1.15.1": untouched,
	"mirror.files: 'https://mirror.example'": untouched, "mirror.images: 'https://mirror.example'": untouched,

	"network.cidr: 10.1.0.0/16": fixed, "network.podCidr: 10.200.0.0/16": fixed, "network.serviceCidr: 10.32.0.0/24": fixed,
	"network.domain: other.local": fixed, "network.zones: [eu-west-1a, eu-west-1b]": fixed, "network.publicMachines: true": fixed,
	"network.flannelBackend: wireguard": fixed, "network.airgapped: true; api: {access: private}, nodePools: {edge: null}": fixed,
	"network.nodePortsFrom: [10.0.0.0/8]": untouched, "network.mtu: 1400": untouched,

	"api.access: private": untouched, "api.allowFrom: [198.51.100.0/24]": untouched, "api.port: 443": fixed, "api.names: [k.example.org]": untouched,
	"api.oidc: {issuerUrl: 'https://id.example', clientId: k, usernameClaim: email, groupsClaim: g, roles: {view: [a]}}": untouched,
	"ssh.allowFrom: [198.51.100.0/24]": untouched,
	"!ssh.publicKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIPnMzwgh1p6No221jLvTD10hK8vF+n3w3pk1Ardov/QX": everything("replace"),
	"dns.name: new.example.com": untouched, "dns.publicZone: example.com": untouched,

	"pki.certificateLifetime: 24h": untouched, "pki.generation: 2": "refused: go through pki.rotation",
	"pki.rotation: prepare; pki: {generation: 2}": untouched,
	"pki.ca: {certificate: a, key: b}":            "refused: ",
	"pki.previousCa: {certificate: a, key: b}":    "refused: only during a rotation",

	"etcd.count: 5": "create etcd-3 > create etcd-4", "etcd.count: 1": "delete etcd-1, delete etcd-2", "etcd.count: null; etcd: {size: null}": fixed,
	"!etcd.size: large": inTurn("restart", "etcd"), "etcd.size: t4g.medium": inTurn("replace", "etcd"),
	"etcd.image: ami-0123456789abcdef0": inTurn("replace", "etcd"), "etcd.diskGiB: 50": inTurn("replace", "etcd"),
	"etcd.diskType: gp2": inTurn("adjust", "etcd"), "etcd.diskIops: 4000": inTurn("adjust", "etcd"),
	"etcd.cpus: 4": foreign, "etcd.memoryGiB: 4": foreign, "etcd.firstAddress: 10.0.0.100": fixed,
	"!etcd.volumeGiB: 50": untouched, "etcd.flags: {log-level: debug}": untouched, "etcd.restoreFrom: 1.db": untouched,
	"etcd.snapshots.every: 2h": untouched, "etcd.snapshots.keepDays: 30": untouched,

	"controlPlane.count: 4": "create control-plane-3", "controlPlane.count: 2": "delete control-plane-2",
	"controlPlane.size: large": inTurn("restart", "control-plane"), "!controlPlane.image: null": inTurn("replace", "control-plane"),
	"controlPlane.diskGiB: 30": inTurn("replace", "control-plane"), "controlPlane.diskIops: 4000": inTurn("adjust", "control-plane"),
	"controlPlane.diskType: io2; controlPlane: {diskIops: 4000}": inTurn("adjust", "control-plane"),
	"controlPlane.cpus: 4": foreign, "controlPlane.memoryGiB: 4": foreign, "controlPlane.firstAddress: 10.0.0.100": fixed,

	"!nodePools.general.count: 1": "adjust general", "!nodePools.fixed.count: 1": "delete fixed-1", "nodePools.edge.count: 2": "create edge-1",
	"nodePools.general: null": "delete general", "nodePools.gpu: {count: 1}": "create gpu",
	"nodePools.general.min: 1; nodePools: {general: {max: 2}}": "adjust general", "nodePools.general.max: 9; nodePools: {general: {min: 2}}": "adjust general",
	"!nodePools.general.size: small": "roll general", "nodePools.fixed.size: large": "restart fixed-0 > restart fixed-1",
	"nodePools.general.image: ami-0123456789abcdef0": "roll general", "nodePools.general.spot: true": "roll general",
	"nodePools.general.diskGiB: 50": "roll general", "nodePools.general.diskType: gp2": "roll general", "nodePools.general.diskIops: 4000": "roll general",
	"nodePools.general.cpus: 4": foreign, "nodePools.general.memoryGiB: 4": foreign,
	"nodePools.general.labels: {a: b}": untouched, "nodePools.general.taints: ['a:NoSchedule']": untouched, "nodePools.general.maxUnavailable: 2": "adjust general",
	"nodePools.general.fixedAddresses: true; nodePools: {general: {firstAddress: 10.0.0.50}}": fixed,
	"nodePools.fixed.firstAddress: 10.0.0.50":                                                 "replace fixed-0 > replace fixed-1",
	"nodePools.fixed.edge: true; nodePools: {fixed: {fixedAddresses: null}}":                  fixed,
	"nodePools.edge.publicAddresses: [eipalloc-0123456789abcdef0]":                            untouched,

	"aws.vpc: {id: vpc-0123456789abcdef0, subnets: [subnet-0123456789abcdef0]}": "refused: it must be a VPC",
	"!aws.kmsKey: 'arn:aws:kms:eu-west-1:123456789012:key/0b1c2d3e-4f50-6172'":  fixed,
	"aws.nat: single": untouched, "aws.sessionManager: true": untouched, "aws.mirror: true": untouched, "aws.controllerVersion: 1.36.2": untouched,
	"aws.copyImages: true": everything("replace"), "aws.images: {unused: {eu-west-1: ami-0123456789abcdef0}}": untouched,
	"aws.sourceDestCheck: false; nodePools: {general: null}": inTurn("adjust", "etcd") + " > " + inTurn("adjust", "control-plane") +
		" > adjust edge-0, adjust fixed-0 > adjust fixed-1 > delete general",

	"!addons: {ingress: {}, storage: {}, dashboard: {}, metrics: {}, gpu: {}, networkPolicy: {}}":                   untouched,
	"!distribution: okd; etcd: null, kubernetes: null, controlPlane: null, nodePools: null, api: {access: private}": "refused: cannot change", "!openshift: {image: ami-0123456789abcdef0}": "refused: it needs slipway:distribution",

	"!oci: {tenancyId: t}": foreign, "!xen: {pool: p}": foreign, "!api.address: 10.0.0.9": foreign,
	"!network.gateway: 10.0.0.1": foreign, "!network.nameservers: [10.0.0.2]": foreign, "!etcd.snapshots.bucket: {name: b}": foreign,
	"!dns.server: 10.0.0.2": foreign, "!dns.keyName: k": foreign, "!dns.keySecret: c2VjcmV0": foreign,
	"!dns.keyAlgorithm: hmac-sha512": foreign, "!dns.ttlSeconds: 60": foreign,
	"!ssh.user: u": foreign, "!ssh.port: 2222": foreign, "!ssh.privateKey: k": foreign,
	"!ssh.bastion: {address: b}": foreign, "!ssh.machines: {general-0: {address: 10.0.0.9}}": foreign,
	"!etcd.architecture: arm64": foreign, "!controlPlane.architecture: arm64": foreign, "!nodePools.general.architecture: arm64": foreign,
	"!nodePools.general.dhcp: 10.0.9.0/24": foreign, "!nodePools.general.disks: {ssd: {sizeGiB: 10}}": foreign,
}

// parse returns a change's key, and the change with that key nested.
func parse(change string) (key, nested string) {
	change, more, _ := strings.Cut(strings.TrimPrefix(change, always), ";")
	key, value, _ := strings.Cut(change, ": ")
	return strings.Trim(key, `"`), strings.ReplaceAll(key, ".", ": {") + ": " + value + strings.Repeat("}", strings.Count(key, ".")) + ";" + more
}

func TestEveryKeyIsInTheTable(t *testing.T) {
	tried := map[string]bool{}
	for change := range changes {
		key, _ := parse(change)
		parts := strings.Split(key, ".")
		if parts[0] == "nodePools" && len(parts) > 2 {
			parts[1] = "*"
		}
		tried[strings.Join(parts, ".")] = true
	}
	var walk func(key string, s *settings.Schema)
	walk = func(key string, s *settings.Schema) {
		if pool, ok := s.Additional.(*settings.Schema); tried[key] {
			return
		} else if ok {
			walk(key+".*", pool)
		} else if len(s.Properties) == 0 {
			t.Errorf("no change of %s is tried", key)
		}
		for name, property := range s.Properties {
			walk(key+"."+name, property)
		}
	}
	for key, property := range settings.SchemaOf[stacks.Config]().Properties["config"].Properties {
		walk(strings.TrimPrefix(key, "slipway:"), property)
	}
}
