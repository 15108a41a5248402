package components

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/spec"
)

// SSHAccess says how Slipway logs in to machines on a LAN.
type SSHAccess struct {
	User       string                   `json:"user" needs:"lan" doc:"Who Slipway logs in as: root, or a user whose sudo asks for no password. Default: root on ssh, slipway on xen."`
	Port       int                      `json:"port" needs:"existing" min:"1" max:"65535" doc:"The port of every machine's sshd. Default: 22."`
	PrivateKey string                   `json:"privateKey" needs:"lan" secret:"true" doc:"The key that Slipway logs in with, with no passphrase. Default: those of your SSH agent on ssh, a generated one on xen."`
	Bastion    *BastionSettings         `json:"bastion" needs:"lan" doc:"A host that every SSH connection goes through."`
	Machines   map[string]ListedMachine `json:"machines" needs:"existing" doc:"The machines, each named <group>-<suffix>, where the group is control-plane, etcd or a pool."`
}

// BastionSettings names a jump host.
type BastionSettings struct {
	Address    string `json:"address" doc:"Its host or host:port. Required."`
	User       string `json:"user" doc:"Default: ssh.user."`
	PrivateKey string `json:"privateKey" secret:"true" doc:"Default: ssh.privateKey if that is set, or else those of your SSH agent."`
	HostKey    string `json:"hostKey" doc:"Its public host key, such as ssh-ed25519 AAAA.... Default: the one that it shows at first contact."`
}

// ListedMachine is a machine that exists already.
type ListedMachine struct {
	Address netip.Addr `json:"address" doc:"Its address in network.cidr. Required."`
	HostKey string     `json:"hostKey" doc:"Its public host key, such as ssh-ed25519 AAAA.... Default: the one that it shows at first contact."`
}

// BucketSettings names an S3-compatible bucket that exists.
type BucketSettings struct {
	Endpoint  string `json:"endpoint" doc:"The service's URL, such as https://s3.example.com. Required."`
	Name      string `json:"name" doc:"The bucket. Required."`
	Region    string `json:"region" default:"us-east-1" doc:"The region that requests are signed for."`
	AccessKey string `json:"accessKey" secret:"true" doc:"A key that may list, get and put, and need not delete. Required."`
	SecretKey string `json:"secretKey" secret:"true" doc:"Its secret. Required."`
	CA        string `json:"ca" doc:"PEM certificates that the service is verified with. Default: the system's."`
}

// Tiers are the keys of a pool's disks.
var Tiers = []string{"ssd", "nvme", "hdd"}

// DiskSettings is the data disk that each machine of a pool has for one storage tier.
type DiskSettings struct {
	SizeGiB      int      `json:"sizeGiB" needs:"repositories" min:"1" max:"65536" doc:"Size of the disk."`
	Repositories []string `json:"repositories" needs:"repositories" doc:"The storage repositories that the disks are spread over."`
	// A cloud that makes the disks fills in Device when it plans.
	Device       string `json:"device" needs:"existing" doc:"A blank block device that every machine of the pool has, such as /dev/sdb."`
	Provisioning string `json:"provisioning" enum:"thin,thick" default:"thin" doc:"Whether a volume takes space as it is written, or all at once."`
}

func (s *NodePoolSettings) checkDisks(key string, p *Problems) {
	given := maps.Clone(s.Disks)
	clear(s.Disks)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		tier := strings.ToLower(strings.TrimSpace(name))
		if _, twice := s.Disks[tier]; twice {
			p.Say(key+".disks."+tier, "is given twice", "keep one")
		} else if !slices.Contains(Tiers, tier) {
			p.Say(key+".disks."+name, "is not a storage tier", "use one of %s", strings.Join(Tiers, ", "))
		} else {
			s.Disks[tier] = given[name]
		}
	}
}

// GroupKey returns the config key of a group's settings.
func GroupKey(group Group) string {
	return cmp.Or(map[Group]string{spec.EtcdGroup: "etcd", spec.ControlPlaneGroup: "controlPlane"}[group], "nodePools."+string(group))
}
