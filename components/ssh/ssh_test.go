package ssh_test

import (
	"crypto/ed25519"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/test/mock"
)

func try(t *testing.T, changes string) (*mock.Run, error) {
	t.Helper()
	run := &mock.Run{}
	return run, run.Try("rack", mock.Example(t, "ssh", changes))
}

func build(t *testing.T, changes string) *mock.Run {
	t.Helper()
	run, err := try(t, changes)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func same(t *testing.T, what string, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("%s: got %s, want %s", what, text, want)
	}
}

// keys returns a private key, the same with a passphrase, and the public half.
func keys(t *testing.T) (plain, locked, public string) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	open, err := ssh.MarshalPrivateKey(key, "")
	closed, closedErr := ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte("word"))
	half, halfErr := ssh.NewPublicKey(key.Public())
	if err != nil || closedErr != nil || halfErr != nil {
		t.Fatal(err, closedErr, halfErr)
	}
	return string(pem.EncodeToMemory(open)), string(pem.EncodeToMemory(closed)), strings.TrimSpace(string(ssh.MarshalAuthorizedKey(half)))
}

func access(t *testing.T, run *mock.Run) (a resource.LANAccess) {
	t.Helper()
	credentials := run.One(t, resource.ProviderToken, "cluster").Inputs["credentials"]
	if !credentials.IsSecret() {
		t.Fatal("the provider's credentials are not secret")
	}
	if err := json.Unmarshal([]byte(credentials.SecretValue().Element.StringValue()), &a); err != nil {
		t.Fatal(err)
	}
	return a
}

// one is the start of slipway:ssh with one control plane, open for further machines.
const one = "nodePools: {}, ssh: {machines: {control-plane-0: {address: 192.168.40.11}"

func TestExample(t *testing.T) {
	run := build(t, "")
	same(t, "machines", len(run.Of(resource.LANMachineToken)), "5")
	run.One(t, resource.LANMachineToken, "pool-general-right").Expect(t, "name", "general-right", "address", "192.168.40.22",
		"devices", "[/dev/nvme1n1]", "firewall", "[machines nodes]", "architecture", "amd64", "instance", "")
	same(t, "endpoint", run.Outputs["apiEndpoint"].Value, "https://192.168.40.10:6443")
	if _, generated := run.Outputs["sshPrivateKey"]; generated {
		t.Error("a key was generated that no machine would accept")
	}
	a := access(t, run)
	same(t, "access", []any{a.Login, a.Port, a.From, *a.Bastion, a.Core},
		"[{admin } 22 [192.168.40.2/32] {{admin } gate.example.com:22 } [{control-plane-0 192.168.40.11} {control-plane-1 192.168.40.12} {control-plane-2 192.168.40.13}]]")

	core, pool := run.Published(t, "control-plane"), run.Published(t, "pool-general")
	same(t, "etcd's group", core.LAN.Members[firewall.Etcd], "[192.168.40.11/32 192.168.40.12/32 192.168.40.13/32]")
	same(t, "nodes", len(pool.LAN.Members[firewall.Nodes]), "5")
	same(t, "storage", []bool{core.LAN.Storage, pool.LAN.Storage}, "[false true]")
	if text, _ := json.Marshal(pool); strings.Contains(string(text), mock.Private) {
		t.Errorf("workers get a key: %s", text)
	}
	fixed := run.One(t, resource.GuardToken, "cluster-guard")
	fixed.Expect(t, `facts.fixed["ssh.machines.general-left.address"].value`, "192.168.40.21", `facts.fixed["controlPlane.firstAddress"]`, "")
}

func TestMachinesDecideTheGroups(t *testing.T) {
	run := build(t, `nodePools: {idle: {}, gate-way: {edge: true, architecture: ARM64}}, ssh: {port: "2222", machines: {
		Control-Plane-10: {address: 192.168.40.11}, control-plane-2: {address: 192.168.40.12}, etcd-a: {address: 192.168.40.20},
		gate-way-0: {address: " 192.168.40.30 "}}}`)
	core := run.Published(t, "control-plane")
	same(t, "members", []any{core.APIServers, core.Etcd.Members}, "[[{control-plane-2 192.168.40.12} {control-plane-10 192.168.40.11}] [{etcd-a 192.168.40.20}]]")
	same(t, "SSH", []any{core.LAN.SSHPort, core.LAN.SSHFrom}, "[2222 []]")
	run.One(t, resource.LANMachineToken, "pool-gate-way-0").Expect(t, "firewall", "[machines nodes edge]", "architecture", "arm64")
	run.One(t, resource.AgentToken, "cluster-agent-arm64")
}

func TestKeysAsPeoplePasteThem(t *testing.T) {
	private, _, public := keys(t)
	for _, typed := range []string{public, public + " root@rack\r\n", "192.168.40.11 " + public} {
		a := access(t, build(t, fmt.Sprintf("nodePools: {}, ssh: {privateKey: %q, machines: {control-plane-0: {address: 192.168.40.11, hostKey: %q}}}",
			strings.ReplaceAll(private, "\n", "\r\n"), typed)))
		same(t, "host key", a.HostKeys["control-plane-0"], public)
		same(t, "login", a.Login, fmt.Sprint(resource.SSHLogin{User: "root", PrivateKey: private}))
	}
}

func TestBadConfig(t *testing.T) {
	_, locked, public := keys(t)
	const bucket = "endpoint: 'https://s3.example.com', name: backups, accessKey: a, secretKey: hidden"
	for changes, want := range map[string]string{
		"ssh: {}":                       "slipway:ssh.machines.control-plane-0 is missing",
		"network: {}":                   "slipway:network.cidr is missing",
		"api: {}":                       "slipway:api.address is missing",
		"api: {address: 10.0.0.1}":      "slipway:api.address is 10.0.0.1: use a host's address in slipway:network.cidr",
		"api: {address: 192.168.40.11}": "slipway:ssh.machines.control-plane-0.address is 192.168.40.11: slipway:api.address is there too",
		"api: {address: 192.168.40.10, port: 7446}": "slipway:api.port is 7446",

		one + ", contrlplane-1: {address: 192.168.40.12}}}":                 "slipway:ssh.machines.contrlplane-1 is not a usable name",
		one + ", Control-Plane-0: {address: 192.168.40.12}}}":               "is given twice",
		one + ", control-plane-1: {address: 192.168.40.12}}}":               "slipway:controlPlane.count is 2: an even count",
		one + ", etcd-0: {address: 192.168.40.11}}}":                        "control-plane-0 is there too",
		one + ", etcd-0: {address: 192.168.40.255}}}":                       "use a host's address",
		one + ", etcd-0: {}}}":                                              "slipway:ssh.machines.etcd-0.address is missing",
		one + ", etcd-0: {address: 192.168.40.12, hostKey: 'SHA256:abc'}}}": "give one public key",
		one + "}, user: 'a b'}":                                             "slipway:ssh.user",
		one + "}, privateKey: ~/.ssh/hidden}":                               "slipway:ssh.privateKey is not a private key",
		one + fmt.Sprintf("}, privateKey: %q}", locked):                     "slipway:ssh.privateKey has a passphrase",
		one + "}, publicKey: " + public + "}":                               "slipway:ssh.publicKey is set",
		one + "}, bastion: {address: me@gate}}":                             "give the user in slipway:ssh.bastion.user",
		"controlPlane: {count: 5}":                                          "slipway:controlPlane.count is 5: slipway:ssh.machines lists 3",
		"etcd: {count: 3}":                                                  "slipway:etcd.count is 3: slipway:ssh.machines lists 0",
		"controlPlane: {size: large}":                                       "slipway:controlPlane.size is large: cloud ssh takes the machines as they are",
		"controlPlane: {image: debian}":                                     "slipway:controlPlane.image is debian",
		"controlPlane: {firstAddress: 192.168.40.50}":                       "slipway:controlPlane.firstAddress is set",
		"nodePools: {general: {min: 1, max: 3}}":                            "slipway:nodePools.general.max is 3: cloud ssh cannot honour it",
		"nodePools: {general: {dhcp: 192.168.40.128/25}}":                   "cloud ssh cannot honour it",
		"network: {cidr: 192.168.40.0/24, airgapped: true}":                 "slipway:network.airgapped is true",
		"network: {cidr: 192.168.40.0/24, gateway: 192.168.40.1}":           "slipway:network.gateway is set: cloud ssh cannot honour it",

		"nodePools: {general: {disks: {fast: {device: /dev/sdb}}}}":                         "slipway:nodePools.general.disks.fast is not a storage tier",
		"nodePools: {general: {disks: {SSD: {}}}}":                                          "slipway:nodePools.general.disks.ssd.device is missing",
		"nodePools: {general: {disks: {ssd: {device: sdb}}}}":                               "use a path below /dev",
		"nodePools: {general: {disks: {ssd: {device: /dev/sdb, sizeGiB: 9}}}}":              "sizeGiB is 9: cloud ssh cannot honour it",
		"nodePools: {general: {disks: {ssd: {device: /dev/sdb}, hdd: {device: /dev/sdb}}}}": "the tier hdd has that device",

		"etcd: {snapshots: {bucket: {name: backups}}}":                                       "slipway:etcd.snapshots.bucket.secretKey is missing",
		"etcd: {snapshots: {keepDays: 30, bucket: {" + bucket + "}}}":                        "give the bucket a lifecycle rule",
		"etcd: {snapshots: {bucket: {" + strings.Replace(bucket, "https", "http", 1) + "}}}": "use an https:// URL",
	} {
		run, err := try(t, changes)
		if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, "hidden") || strings.Contains(text, "PRIVATE") || len(run.Resources) > 0 {
			t.Errorf("%.200s:\ngot %v and %d resources, want %q", changes, err, len(run.Resources), want)
		}
	}
}
