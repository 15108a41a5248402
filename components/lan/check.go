package lan

import (
	"cmp"
	"crypto/x509"
	"errors"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/rfc2136"
	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/internal/spec"
)

// Check does a LAN's share of a cloud's Plan, and returns the subnets. user is who logs in unless the settings say.
func (s *Site) Check(set *components.Settings, user string, p *components.Problems) []components.Subnet {
	s.Settings, set.SSH = set, cmp.Or(set.SSH, &components.SSHSettings{})
	checkAccess(set.SSH, user, p)
	checkBucket(&set.Etcd.Snapshots, p)
	rfc2136.Check(set, p)

	if set.Network.Airgapped {
		p.Add("network.airgapped", true, "Slipway does not make this network, so it cannot close it; remove the key and set slipway:mirror")
	}
	const noPublic = "machines on a LAN have only its addresses; remove it"
	if set.Network.PublicMachines {
		p.Add("network.publicMachines", true, noPublic)
	}
	if port := set.API.Port; slices.Contains([]int{spec.StorePort, spec.BalancerPort, spec.MonitorPort, set.SSH.Port}, port) {
		p.Add("api.port", port, "control-plane machines use that port for something else")
	}
	cidr := set.Network.CIDR
	if !cidr.IsValid() {
		p.Say("network.cidr", settings.Missing, "name the range of the network that the machines stand in")
	}
	if !set.API.Address.IsValid() {
		p.Say("api.address", settings.Missing, "name a free address in slipway:network.cidr for the control plane to hold")
	} else if CheckAddress("api.address", set.API.Address, cidr, p) && (set.API.Address == set.Network.Gateway || slices.Contains(set.Network.Nameservers, set.API.Address)) {
		p.Add("api.address", set.API.Address, "the gateway or a name server has that address; use a free one")
	}
	for _, name := range slices.Sorted(maps.Keys(set.NodePools)) {
		key, pool := "nodePools."+name, set.NodePools[name]
		if len(pool.PublicAddresses) > 0 {
			p.Add(key+".publicAddresses", pool.PublicAddresses, noPublic)
		}
		switch {
		case !pool.DHCP.IsValid() || p.Has("network.cidr", key+".dhcp"):
		case !cidr.Contains(pool.DHCP.Addr()) || pool.DHCP.Bits() < cidr.Bits():
			p.Add(key+".dhcp", pool.DHCP, "it does not lie in slipway:network.cidr, which is %s", cidr)
		case pool.DHCP.Contains(set.API.Address):
			p.Add(key+".dhcp", pool.DHCP, "DHCP could give out slipway:api.address, which is %s", set.API.Address)
		case spec.Size(pool.DHCP) < *pool.Count:
			p.Add(key+".dhcp", pool.DHCP, "that is too small for %d machines", *pool.Count)
		}
	}
	if p.Has("network.cidr") {
		return nil
	}
	return []components.Subnet{{Use: components.FixedUse, Range: cidr}}
}

// CheckAddress reports whether a host of the network can have an address, and records why not.
func CheckAddress(key string, address netip.Addr, cidr netip.Prefix, p *components.Problems) bool {
	if p.Has("network.cidr", key) {
		return false
	}
	if !cidr.Contains(address.Prev()) || !cidr.Contains(address.Next()) {
		p.Add(key, address, "use a host's address in slipway:network.cidr, which is %s", cidr)
	}
	return !p.Has(key)
}

var userPattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.@-]{0,63}$`)

func checkAccess(s *components.SSHSettings, user string, p *components.Problems) {
	s.User, s.Port = cmp.Or(s.User, user), cmp.Or(s.Port, 22)
	if !userPattern.MatchString(s.User) {
		p.Add("ssh.user", s.User, "that is not a user's name")
	}
	s.PrivateKey = checkPrivateKey("ssh.privateKey", s.PrivateKey, p)
	b := s.Bastion
	if b == nil {
		return
	}
	if address, ok := components.WithPort(b.Address, 22); b.Address == "" {
		p.Say("ssh.bastion.address", settings.Missing, "name the host, or remove slipway:ssh.bastion")
	} else if !ok {
		p.Add("ssh.bastion.address", b.Address, "use a host or host:port, and give the user in slipway:ssh.bastion.user")
	} else {
		b.Address = address
	}
	b.User, b.PrivateKey = cmp.Or(b.User, s.User), cmp.Or(checkPrivateKey("ssh.bastion.privateKey", b.PrivateKey, p), s.PrivateKey)
	b.HostKey = CheckHostKey("ssh.bastion.hostKey", b.HostKey, p)
}

// checkPrivateKey returns a key with plain line ends.
func checkPrivateKey(key, text string, p *components.Problems) string {
	if text == "" {
		return ""
	}
	text = strings.ReplaceAll(text, "\r\n", "\n") + "\n"
	_, err := ssh.ParsePrivateKey([]byte(text))
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		p.Say(key, "has a passphrase", "give a key with none, as a Pulumi secret")
	} else if err != nil {
		p.Say(key, "is not a private key", "give the file's content: pulumi config set --secret --path %s < FILE", key)
	}
	return text
}

// CheckHostKey returns the type and base64 of a key that is written as in a .pub file or as ssh-keyscan prints it.
func CheckHostKey(key, text string, p *components.Problems) string {
	if text == "" {
		return ""
	}
	// What ssh-keyscan puts first is read as the line's options.
	public, _, _, rest, err := ssh.ParseAuthorizedKey([]byte(text))
	if err != nil || len(rest) > 0 {
		p.Add(key, text, "give one public key, as in the machine's /etc/ssh/ssh_host_ed25519_key.pub")
		return ""
	}
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(public)))
}

var bucketPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

func checkBucket(s *components.SnapshotSettings, p *components.Problems) {
	const key = "etcd.snapshots.bucket"
	b := s.Bucket
	if b == nil {
		return
	}
	for _, f := range [][2]string{{"endpoint", b.Endpoint}, {"name", b.Name}, {"accessKey", b.AccessKey}, {"secretKey", b.SecretKey}} {
		if f[1] == "" {
			p.Say(key+"."+f[0], settings.Missing, "give it, or remove slipway:%s", key)
		}
	}
	components.CheckURL(key+".endpoint", b.Endpoint, p)
	if b.Name != "" && !bucketPattern.MatchString(b.Name) {
		p.Add(key+".name", b.Name, "give the bucket's name alone")
	}
	if b.CA != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(b.CA)) {
		p.Say(key+".ca", "holds no certificate", "give it in PEM")
	}
	if s.KeepDays != components.DefaultKeepDays {
		p.Add("etcd.snapshots.keepDays", s.KeepDays, "no machine may delete from the bucket; remove the key, and give the bucket a lifecycle rule")
	}
}
