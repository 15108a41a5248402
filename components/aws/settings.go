package aws

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/settings"
)

// Settings is what only AWS can be told. A zero value means the default.
type Settings struct {
	VPC               *VPCSettings                 `json:"vpc" doc:"An existing VPC to build in. Default: a new one."`
	NAT               string                       `json:"nat" enum:"per-zone,single" doc:"NAT gateways of a new VPC. A single one costs less and fails with its zone. Default: per-zone."`
	KMSKey            string                       `json:"kmsKey" doc:"ARN of the key for disks, the store, image copies and repositories. Default: AWS's own keys."`
	Images            map[string]map[string]string `json:"images" doc:"Names for image settings to use, each with an AMI id by region."`
	CopyImages        bool                         `json:"copyImages" doc:"Boot from encrypted copies of the images, kept in this account."`
	SourceDestCheck   *bool                        `json:"sourceDestCheck" doc:"Have EC2 drop packets with addresses that are not the machine's own. Default: true."`
	SessionManager    *bool                        `json:"sessionManager" doc:"Allow shells and port forwarding through Session Manager. Default: true if the API is private."`
	Mirror            *bool                        `json:"mirror" doc:"Download from the store and from ECR repositories that make airgap fills. Default: true if air-gapped."`
	ControllerVersion components.Version           `json:"controllerVersion" doc:"Version of the cloud controller. Default: one of Kubernetes' minor."`
}

// VPCSettings names an existing network. Each list has one subnet per zone.
type VPCSettings struct {
	ID            string   `json:"id" doc:"The VPC. Required."`
	Subnets       []string `json:"subnets" doc:"For pools and a private API. Their zones are the cluster's. Required."`
	FixedSubnets  []string `json:"fixedSubnets" doc:"For machines on fixed addresses, best with nothing else in them. Default: subnets."`
	PublicSubnets []string `json:"publicSubnets" doc:"For a public API and edge pools."`
}

var sizes = map[string]string{"small": "t3.medium", "medium": "m6i.large", "large": "m6i.xlarge"}

func instanceType(shape components.Shape) string { return cmp.Or(sizes[shape.Size], shape.Size) }

// disk is a machine's system disk. iops is zero where the type has no such setting.
type disk struct {
	kind      string
	gib, iops int
}

func diskOf(shape components.Shape) disk {
	d := disk{cmp.Or(shape.DiskType, "gp3"), cmp.Or(shape.DiskGiB, 40), shape.DiskIOPS}
	if d.kind == "gp3" {
		d.iops = cmp.Or(d.iops, iopsLimits["gp3"].least)
	}
	return d
}

var iopsLimits = map[string]struct{ least, most, perGiB int }{
	"gp2": {}, "gp3": {3000, 80000, 500}, "io1": {100, 64000, 50}, "io2": {100, 256000, 1000},
}

func (d disk) check(key string, p *components.Problems) {
	limits, known := iopsLimits[d.kind]
	switch most := min(limits.most, limits.perGiB*d.gib); {
	case p.Has(key+".diskGiB", key+".diskIops"):
	case !known:
		p.Add(key+".diskType", d.kind, "use gp3, gp2, io1 or io2")
	case d.iops == 0 && limits.least > 0:
		p.Say(key+".diskIops", settings.Missing, "an %s disk needs it", d.kind)
	case d.iops > 0 && most == 0:
		p.Add(key+".diskIops", d.iops, "a %s disk takes none; use gp3", d.kind)
	case d.iops < limits.least || d.iops > most:
		p.Add(key+".diskIops", d.iops, "a %s disk of %d GiB takes %d to %d", d.kind, d.gib, limits.least, most)
	}
}

var kmsKeyPattern = regexp.MustCompile(`^arn:[a-z-]+:kms:([a-z0-9-]+):\d{12}:key/[\w-]+$`)

// check fills in the defaults that follow from other settings, and reports what needs no look-up.
func (own *Settings) check(s *components.Settings, p *components.Problems) {
	network := s.Network
	own.SourceDestCheck = cmp.Or(own.SourceDestCheck, new(true))
	own.SessionManager = cmp.Or(own.SessionManager, new(s.API.Access == "private"))
	own.Mirror = cmp.Or(own.Mirror, new(network.Airgapped))
	if own.NAT != "" && !own.makesNAT(s) {
		p.Add("aws.nat", own.NAT, "there is no NAT gateway to make with aws.vpc, network.airgapped or network.publicMachines")
	}
	if own.KMSKey != "" && !kmsKeyPattern.MatchString(own.KMSKey) {
		p.Add("aws.kmsKey", own.KMSKey, "give the key's ARN, not its id or an alias")
	}
	if network.Airgapped && s.API.Access == "public" {
		p.Add("api.access", s.API.Access, "an air-gapped network (slipway:network.airgapped) has no public addresses")
	}
	if network.Airgapped && !*own.Mirror && (s.Mirror.Files == "" || s.Mirror.Images == "") {
		p.Add("aws.mirror", false, "air-gapped machines then need both slipway:mirror.files and slipway:mirror.images")
	}
	if network.FlannelBackend == "host-gw" {
		p.Add("network.flannelBackend", network.FlannelBackend, "a VPC does not carry pod addresses between subnets; use vxlan or wireguard")
	}
	if s.Name == "internal" || strings.HasPrefix(s.Name, "internal-") {
		p.Add("name", s.Name, "AWS allows no load balancer's name to start with internal-")
	}
	for name, pool := range settings.Sorted(s.NodePools) {
		if !*own.SourceDestCheck && !pool.FixedAddresses && !pool.Edge {
			p.Add("aws.sourceDestCheck", false, "a scaling group cannot turn it off; give slipway:nodePools.%s fixedAddresses: true", name)
		}
	}
	for key, shape := range settings.Sorted(s.Shapes()) {
		diskOf(shape).check(key, p)
	}
	checkTags(s.Tags, p)
	own.checkControllerVersion(string(s.Kubernetes.Version), p)
}

func (own *Settings) makesNAT(s *components.Settings) bool {
	return own.VPC == nil && !s.Network.Airgapped && !s.Network.PublicMachines
}
