package openshift

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	core "k8s.io/api/core/v1"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/aws"
	"github.com/slipway/slipway/internal/openshift"
	"github.com/slipway/slipway/internal/release"
	"github.com/slipway/slipway/internal/settings"
)

// Plan is a checked config and the decisions that follow from it.
type Plan struct {
	*components.Plan
	distribution string
	own          *Settings
	base         *aws.Base
	// ecr says that the stack makes the mirror.
	ecr   bool
	pools map[string]openshift.Pool
	// natAddresses are those of an existing VPC.
	natAddresses []string
}

// The least disk that a release is supported on, and the default.
const leastDiskGiB, defaultDiskGiB = 100, 120

// NewPlan completes and checks the settings, of which only Keys may be set, and plans the cluster. own may be nil.
// It registers no resource. The error lists every problem, those that p already holds included.
func NewPlan(ctx *pulumi.Context, distribution string, cloud *aws.Cloud, s *components.Settings, own *Settings, p *components.Problems) (*Plan, error) {
	plan := &Plan{distribution: distribution, own: cmp.Or(own, &Settings{}), base: cloud.Base(), pools: map[string]openshift.Pool{}}
	plan.own.check(distribution, p)
	plan.chooseMirror(s, p)
	// The release brings its own version, and CoreOS has no agent for Session Manager.
	s.Kubernetes.Version, plan.base.Own.SessionManager = components.Version(release.Defaults.Kubernetes), new(false)
	s.ControlPlane.Size, s.ControlPlane.DiskGiB = cmp.Or(s.ControlPlane.Size, "large"), cmp.Or(s.ControlPlane.DiskGiB, defaultDiskGiB)
	if count := s.ControlPlane.Count; count != nil && *count != 3 {
		p.Add("controlPlane.count", *count, "%s has 3", distribution)
		s.ControlPlane.Count = nil
	}
	for name, pool := range s.NodePools {
		pool.DiskGiB = cmp.Or(pool.DiskGiB, defaultDiskGiB)
		s.NodePools[name] = pool
	}
	plan.base.Check = plan.checkShape(s)
	var err error
	if plan.Plan, err = components.NewPlan(ctx, plan.base, s, p); plan.Plan == nil && p.Err() == nil {
		return nil, err
	}
	checkDNS(s, p)
	plan.planPools(s, p)
	if err := p.Err(); err != nil {
		return nil, err
	}
	return plan, plan.findNAT(ctx)
}

func (plan *Plan) chooseMirror(s *components.Settings, p *components.Problems) {
	asked, own := plan.base.Own.Mirror, plan.own
	stranded := s.Network.Airgapped && len(own.Mirrors) == 0 && own.Proxy == ""
	switch plan.ecr = *cmp.Or(asked, &stranded); {
	case plan.ecr && len(own.Mirrors) > 0:
		p.Add("aws.mirror", true, "slipway:openshift.mirrors names your own; keep one of them")
	case !plan.ecr && stranded:
		p.Add("aws.mirror", false, "air-gapped machines then need slipway:openshift.mirrors or slipway:openshift.proxy")
	}
	plan.base.Own.Mirror = new(true) // or the cloud would ask for the mirrors of Slipway's own Kubernetes
}

// checkShape is first given the control plane's, whose key sorts first.
func (plan *Plan) checkShape(s *components.Settings) aws.ShapeCheck {
	return func(ctx *pulumi.Context, key string, shape components.Shape, p *components.Problems) {
		cpus, memoryGiB, kind := 2, 8, plan.base.Hardware(shape).Type
		if key == "controlPlane" {
			cpus, memoryGiB = 4, 16
			if shape.Image = plan.own.Image; shape.Image != "" && !p.Has("openshift.image") {
				plan.base.FindImage(ctx, "openshift", shape, p)
			}
		}
		// The cloud has found the type a moment ago.
		if found, err := ec2.GetInstanceType(ctx, &ec2.GetInstanceTypeArgs{InstanceType: kind}); err != nil || found.DefaultVcpus < cpus || found.MemorySize < memoryGiB<<10 {
			p.Add(key+".size", shape.Size, "%s needs %d vCPUs and %d GiB of memory here", plan.distribution, cpus, memoryGiB)
		}
		if want := plan.base.Architecture(s.ControlPlane.Shape); want != "" && plan.base.Architecture(shape) != want {
			p.Add(key+".size", shape.Size, "a release is for one architecture, and the control plane's is %s", want)
		}
		if shape.DiskGiB < leastDiskGiB {
			p.Add(key+".diskGiB", shape.DiskGiB, "%s needs %d", plan.distribution, leastDiskGiB)
		}
	}
}

func checkDNS(s *components.Settings, p *components.Problems) {
	switch dns := s.DNS; {
	case dns == nil:
		p.Say("dns.name", settings.Missing, "the cluster needs a domain, such as okd.example.com")
	case p.Has("dns"):
	case dns.PublicZone == "" && s.API.Access == "public":
		p.Say("dns.publicZone", settings.Missing, "a public cluster is reached by name, so it needs a public zone of this account")
	case dns.Name == dns.PublicZone || !strings.Contains(dns.Name, "."):
		p.Add("dns.name", dns.Name, "the cluster needs a domain below another, such as okd.%s", dns.Name)
	}
}

// names returns the cluster's name and base domain, as the installer has them. It looks the public zone up by the second.
func (plan *Plan) names() (name, domain string) {
	dns := plan.Settings.DNS
	if dns.PublicZone != "" {
		return strings.TrimSuffix(dns.Name, "."+dns.PublicZone), dns.PublicZone
	}
	name, domain, _ = strings.Cut(dns.Name, ".")
	return name, domain
}

func (plan *Plan) planPools(s *components.Settings, p *components.Problems) {
	var all, untainted, infra int
	for name, given := range s.NodePools {
		pool := openshift.Pool{Hardware: plan.base.Hardware(given.Shape), Count: *given.Count, Spot: given.Spot, Labels: map[string]string{}}
		if maps.Copy(pool.Labels, given.Labels); name == "infra" {
			pool.Labels[openshift.InfraRole] = ""
		}
		if value := pool.Labels[openshift.InfraRole]; value != "" {
			p.Add("nodePools."+name+".labels."+openshift.InfraRole, value, `that label has no value; write ""`)
		}
		for _, taint := range given.ParsedTaints() {
			pool.Taints = append(pool.Taints, core.Taint{Key: taint.Key, Value: taint.Value, Effect: core.TaintEffect(taint.Effect)})
		}
		if all += pool.Count; !slices.ContainsFunc(pool.Taints, func(t core.Taint) bool { return t.Effect != core.TaintEffectPreferNoSchedule }) {
			untainted += pool.Count
		}
		if plan.pools[name] = pool; pool.Infra() {
			infra += pool.Count
		}
	}
	switch {
	case p.Has("nodePools"):
	case all > 0 && untainted < 2:
		p.Say("nodePools", fmt.Sprintf("has %d untainted workers", untainted), "%s needs 2, or no workers at all", plan.distribution)
	case infra == 1:
		p.Say("nodePools", "has 1 infra node", "the routers, the registry and monitoring need 2")
	}
}

// findNAT looks up where the machines of an existing VPC come from when they check their own public routers.
func (plan *Plan) findNAT(ctx *pulumi.Context) error {
	vpc := plan.base.Own.VPC
	if vpc == nil || !plan.public() {
		return nil
	}
	found, err := ec2.GetNatGateways(ctx, &ec2.GetNatGatewaysArgs{VpcId: &vpc.ID, Filters: []ec2.GetNatGatewaysFilter{{Name: "state", Values: []string{"available"}}}})
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(slices.Values(found.Ids)) {
		gateway, err := ec2.LookupNatGateway(ctx, &ec2.LookupNatGatewayArgs{Id: &id})
		if err != nil {
			return err
		}
		if gateway.PublicIp != "" {
			plan.natAddresses = append(plan.natAddresses, gateway.PublicIp)
		}
	}
	return nil
}

func (plan *Plan) public() bool { return plan.Settings.API.Access == "public" }
