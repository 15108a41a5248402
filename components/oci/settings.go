package oci

import (
	"cmp"
	"net/netip"
	"regexp"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/settings"
)

// Settings is what only OCI can be told. A zero value means the default.
type Settings struct {
	TenancyID         string                   `json:"tenancyId" doc:"The tenancy's OCID. Required."`
	CompartmentID     string                   `json:"compartmentId" doc:"The compartment to build in, best one for this cluster alone. Required."`
	VCN               *VCNSettings             `json:"vcn" doc:"An existing VCN to build in. Default: a new one."`
	APIBalancer       *bool                    `json:"apiBalancer" doc:"With false, people reach the API at the first control-plane machine. Default: true."`
	EtcdBalancer      *AccessSettings          `json:"etcdBalancer" doc:"A private balancer before etcd, for clients with the certificate in the output etcdClient."`
	Bastion           *AccessSettings          `json:"bastion" doc:"A managed bastion that reaches the API servers, and SSH if that is on."`
	ICMPFrom          []netip.Prefix           `json:"icmpFrom" doc:"Ranges that may ping the machines and tell them of a path's MTU."`
	Groups            map[string]GroupSettings `json:"groups" doc:"More about the machines of etcd, controlPlane or a pool, by that name."`
	ControllerVersion components.Version       `json:"controllerVersion" doc:"Version of the cloud controller. Default: the newest that is not of a later minor than Kubernetes."`
}

// VCNSettings names an existing network. Its subnets must be regional.
type VCNSettings struct {
	ID            string `json:"id" doc:"The VCN. Required."`
	Subnet        string `json:"subnet" doc:"For pools, a private API and the bastion. Required."`
	FixedSubnet   string `json:"fixedSubnet" doc:"For machines on fixed addresses, best with nothing else in it. Required."`
	PublicSubnet  string `json:"publicSubnet" doc:"For a public API and edge pools."`
	ServiceSubnet string `json:"serviceSubnet" doc:"For the load balancers of Services. The cloud controller then edits security lists. Default: Services get none."`
}

// AccessSettings says who may connect.
type AccessSettings struct {
	AllowFrom []netip.Prefix `json:"allowFrom" doc:"Ranges that may connect. Required."`
}

// GroupSettings is what only OCI can be told about one group of machines.
type GroupSettings struct {
	Zones          []string        `json:"zones" doc:"The availability domains to spread over, such as AD-2. Default: network.zones."`
	PerZone        map[string]*int `json:"perZone" doc:"Machines by availability domain, instead of an even spread. They add up to the group's count."`
	SecurityGroups []string        `json:"securityGroups" doc:"Your own network security groups, besides Slipway's."`
	VolumeGiB      int             `json:"volumeGiB" min:"50" max:"32768" doc:"For a pool, the size of a block volume for each machine. Default: none."`
	VolumePath     string          `json:"volumePath" doc:"Where that volume is mounted. Default: /var/lib/containerd."`
}

// OCI's limits.
const (
	leastVolumeGiB = 50
	// maxKeyBytes leaves the user data room in the 32,000 bytes of an instance's metadata.
	maxKeyBytes = 16000
)

// An OCID goes into policies and URLs, so nothing else may pass for one.
var ocidPattern = regexp.MustCompile(`^ocid1\.([a-z]+)\.[a-z0-9]+\.[a-z0-9-]*(\.[a-z0-9-]*)?\.[a-z0-9]+$`)

// checkOCID reports whether id is that of a kind of resource.
func checkOCID(key, id, kind string, p *components.Problems) bool {
	parts := ocidPattern.FindStringSubmatch(id)
	if id == "" {
		p.Say(key, settings.Missing, "give an OCID that starts with ocid1.%s.", kind)
	} else if parts == nil || parts[1] != kind {
		p.Add(key, id, "give an OCID that starts with ocid1.%s., in lower case", kind)
	}
	return !p.Has(key)
}

// check fills in the defaults that follow from other settings, and reports what needs no look-up.
func (own *Settings) check(s *components.Settings, p *components.Problems) {
	checkOCID("oci.tenancyId", own.TenancyID, "tenancy", p)
	checkOCID("oci.compartmentId", own.CompartmentID, "compartment", p)
	own.APIBalancer = cmp.Or(own.APIBalancer, new(true))
	network, public := s.Network, s.API.Access == "public"
	if network.Airgapped && public {
		p.Add("api.access", s.API.Access, "an air-gapped network (slipway:network.airgapped) has no public addresses")
	} else if public && !*own.APIBalancer && !network.PublicMachines {
		p.Add("oci.apiBalancer", false, "a public API then needs slipway:network.publicMachines")
	}
	if network.Airgapped && (s.Mirror.Files == "" || s.Mirror.Images == "") {
		p.Add("network.airgapped", true, "machines then reach only Oracle's services and the VCN, and need both slipway:mirror.files and slipway:mirror.images")
	}
	if network.FlannelBackend == "host-gw" {
		p.Add("network.flannelBackend", network.FlannelBackend, "a VCN does not carry pod addresses; use vxlan or wireguard")
	}
	for key, access := range settings.Sorted(map[string]*AccessSettings{"oci.bastion": own.Bastion, "oci.etcdBalancer": own.EtcdBalancer}) {
		if access != nil && len(access.AllowFrom) == 0 {
			p.Say(key+".allowFrom", settings.Missing, "name the ranges that may connect, or remove slipway:%s", key)
		}
	}
	if own.Bastion != nil && len(own.Bastion.AllowFrom) > 20 {
		p.Add("oci.bastion.allowFrom", own.Bastion.AllowFrom, "a bastion takes 20 ranges at most")
	}
	if s.Etcd.VolumeGiB = cmp.Or(s.Etcd.VolumeGiB, leastVolumeGiB); s.Etcd.VolumeGiB < leastVolumeGiB {
		p.Add("etcd.volumeGiB", s.Etcd.VolumeGiB, "a block volume has %d or more", leastVolumeGiB)
	}
	if s.SSH != nil && len(s.SSH.PublicKey) > maxKeyBytes {
		p.Add("ssh.publicKey", s.SSH.PublicKey, "an instance's metadata has room for %d bytes of keys", maxKeyBytes)
	}
	for name, pool := range settings.Sorted(s.NodePools) {
		if len(pool.PublicAddresses) > 0 {
			p.Add("nodePools."+name+".publicAddresses", pool.PublicAddresses, "cloud oci cannot assign an address that it did not reserve; remove it")
		}
	}
	checkTags(s.Tags, p)
	own.checkControllerVersion(string(s.Kubernetes.Version), p)
}
