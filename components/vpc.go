package components

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/internal/spec"
)

// NetworkSettings configures the machines' network and the ranges of pods and Services.
type NetworkSettings struct {
	CIDR           netip.Prefix   `json:"cidr" doc:"The machines' range. Default: 10.0.0.0/16."`
	PodCIDR        netip.Prefix   `json:"podCidr" default:"10.128.0.0/11" doc:"The pods' range. Each node takes a /24."`
	ServiceCIDR    netip.Prefix   `json:"serviceCidr" default:"10.96.0.0/16" doc:"The Services' range, from a /12 to a /27."`
	Domain         string         `json:"domain" default:"cluster.local" doc:"The cluster's DNS domain."`
	Zones          []string       `json:"zones" needs:"zones" doc:"The zones that machines are spread over."`
	Gateway        netip.Addr     `json:"gateway" needs:"addressing" doc:"The default route of machines on static addresses. Default: host 1 of cidr."`
	Nameservers    []netip.Addr   `json:"nameservers" needs:"addressing" doc:"Their DNS servers. Default: the gateway."`
	Airgapped      bool           `json:"airgapped" doc:"Give machines no way out."`
	PublicMachines bool           `json:"publicMachines" needs:"public" doc:"Give every machine a public address instead of NAT."`
	NodePortsFrom  []netip.Prefix `json:"nodePortsFrom" needs:"ranges" doc:"Ranges that may reach NodePorts, besides the nodes."`
	FlannelBackend string         `json:"flannelBackend" enum:"vxlan,host-gw,wireguard" doc:"How flannel carries pod traffic. Default: vxlan."`
	MTU            int            `json:"mtu" min:"576" max:"9216" doc:"The pods' MTU. Default: the machine's, less the backend's overhead."`
}

// DefaultCIDR is the machines' range unless the settings or an existing network say otherwise.
var DefaultCIDR = netip.MustParsePrefix("10.0.0.0/16")

func (n *NetworkSettings) check(cni string, p *Problems) {
	n.Domain = checkHostName("network.domain", n.Domain, p)
	for i, zone := range n.Zones {
		if n.Zones[i] = strings.ToLower(zone); slices.Index(n.Zones, n.Zones[i]) < i {
			p.Add(fmt.Sprintf("network.zones[%d]", i), zone, "it is listed twice")
		}
	}
	if len(n.Zones) > MaxZones {
		p.Add("network.zones", n.Zones, "use at most %d zones", MaxZones)
	}
	if n.Airgapped && n.PublicMachines {
		p.Add("network.publicMachines", true, "an air-gapped network (slipway:network.airgapped) has no public addresses")
	}
	if cni == "flannel" {
		n.FlannelBackend = cmp.Or(n.FlannelBackend, "vxlan")
		return
	}
	const rule = "it applies to flannel, and slipway:cni is %s"
	if n.FlannelBackend != "" {
		p.Add("network.flannelBackend", n.FlannelBackend, rule, cni)
	}
	if n.MTU != 0 {
		p.Add("network.mtu", n.MTU, rule, cni)
	}
}

func (n *NetworkSettings) checkRanges(nodes int, p *Problems) {
	type keyed struct {
		key string
		netip.Prefix
	}
	ranges := slices.DeleteFunc([]keyed{{"network.cidr", n.CIDR}, {"network.podCidr", n.PodCIDR}, {"network.serviceCidr", n.ServiceCIDR}},
		func(r keyed) bool { return !r.Addr().Is4() })
	for i, r := range ranges {
		for _, other := range ranges[i+1:] {
			if r.Overlaps(other.Prefix) {
				p.Add(r.key, r.Prefix, "it overlaps slipway:%s, which is %s; change one of them", other.key, other.Prefix)
			}
		}
		for _, special := range []string{"0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/3"} {
			if r.Overlaps(netip.MustParsePrefix(special)) {
				p.Add(r.key, r.Prefix, "it overlaps %s, which no network can use", special)
			}
		}
	}
	if pods := n.PodCIDR; pods.Addr().Is4() {
		if room := spec.Size(pods) / 256; room < nodes && !p.Has("nodePools", "controlPlane.count") {
			p.Add("network.podCidr", pods, "that is too small: each node takes a /24, so it has room for %d nodes, and there may be %d", room, nodes)
		} else if pods.Bits() < 8 {
			p.Add("network.podCidr", pods, "Kubernetes can share out a /8 at most")
		}
	}
	if bits := n.ServiceCIDR.Bits(); n.ServiceCIDR.Addr().Is4() && bits > 27 {
		p.Add("network.serviceCidr", n.ServiceCIDR, "that is too small; use a /27 or larger")
	} else if n.ServiceCIDR.Addr().Is4() && bits < 12 {
		p.Add("network.serviceCidr", n.ServiceCIDR, "use a /12 or smaller")
	}
}

// VpcArgs are the inputs of a Vpc.
type VpcArgs struct {
	Cluster *Cluster
}

// Vpc is the machines' network.
type Vpc struct {
	pulumi.ResourceState

	// Details holds the cloud's ids and addresses.
	Details pulumi.Map

	// inside holds its resources but for the way out.
	inside []pulumi.Resource
}

// NewVpc makes the subnets of the cluster's address plan.
func NewVpc(ctx *pulumi.Context, name string, args *VpcArgs, opts ...pulumi.ResourceOption) (*Vpc, error) {
	v := &Vpc{}
	err := ctx.RegisterComponentResource("slipway:index:Vpc", name, v, opts...)
	if err != nil {
		return nil, err
	}
	c := args.Cluster
	wayOut := c.Cloud.Traits().WayOut
	sort := pulumi.Transformations([]pulumi.ResourceTransformation{func(r *pulumi.ResourceTransformationArgs) *pulumi.ResourceTransformationResult {
		if slices.Contains(wayOut, r.Type) {
			c.wayOut = append(c.wayOut, r.Resource)
		} else {
			v.inside = append(v.inside, r.Resource)
		}
		return nil
	}})
	if v.Details, err = c.Cloud.Network(ctx, name, append(c.child(v), sort)...); err != nil {
		return nil, err
	}
	return v, ctx.RegisterResourceOutputs(v, v.Details)
}
