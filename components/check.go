package components

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway/slipway/internal/release"
	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/internal/spec"
)

// Plan is a checked config and the decisions that follow from it.
type Plan struct {
	// Settings has every default filled in.
	Settings *Settings
	Cloud    Cloud
	Subnets  []Subnet
	// Machines holds the single machines of each group.
	Machines map[Group][]Placement
}

// NewPlan completes and checks s for a cloud, and plans the cluster. It registers no resource.
// The error lists every problem, those that p already holds included.
func NewPlan(ctx *pulumi.Context, cloud Cloud, s *Settings, p *Problems) (*Plan, error) {
	traits := cloud.Traits()
	s.countListed(traits, p)
	settings.Complete(s, settings.Cloud{Name: traits.Name, Features: traits.Features}, p)
	s.check(ctx.Stack(), traits, p)
	subnets, err := cloud.Plan(ctx, s, p)
	if err != nil {
		return nil, cmp.Or(p.Err(), err)
	}
	s.Network.checkRanges(s.nodes(), p)
	plan := &Plan{Settings: s, Cloud: cloud, Subnets: subnets}
	plan.checkAddons(p)
	if len(subnets) > 0 && !p.Has("network.cidr", "etcd", "controlPlane", "nodePools") {
		plan.Machines = place(s, subnets, p)
	}
	return plan, p.Err()
}

// Names become parts of host names and of cloud names, the shortest of which leave 24 characters.
var namePattern = regexp.MustCompile(`^[a-z]([a-z0-9-]{0,22}[a-z0-9])?$`)

const nameRule = "use at most 24 lower-case letters, digits and hyphens, starting with a letter"

func (s *Settings) check(stack string, traits Traits, p *Problems) {
	if s.Name == "" && !namePattern.MatchString(stack) {
		p.Say("name", settings.Missing, "the stack's name %q cannot serve instead; %s", stack, nameRule)
	} else if s.Name = cmp.Or(s.Name, stack); !namePattern.MatchString(s.Name) {
		p.Add("name", s.Name, nameRule)
	}
	s.Protect = cmp.Or(s.Protect, new(!traits.Disposable))
	if traits.Disposable {
		s.Kubernetes.Version = cmp.Or(s.Kubernetes.Version, Version(release.Defaults.Kubernetes))
	}
	s.checkVersions(p)
	s.Kubernetes.Flags.check(p)
	checkURL("mirror.files", s.Mirror.Files, traits.Disposable, p)
	checkURL("mirror.images", s.Mirror.Images, traits.Disposable, p)
	s.Network.check(s.CNI, p)
	s.API.check(p)
	onLAN := slices.Contains(traits.Features, "lan")
	if s.SSH != nil && len(s.SSH.AllowFrom) == 0 && !onLAN {
		p.Say("ssh.allowFrom", settings.Missing, "name the ranges that may connect, or remove slipway:ssh")
	}
	if s.DNS != nil {
		s.DNS.check(p)
	}
	s.Pki.check(p)
	s.Etcd.check(p)
	s.ControlPlane.check(s.Etcd.Dedicated(), p)
	s.checkPools(onLAN, !slices.Contains(traits.Features, "zones"), p)
}

// Release returns the version of every component.
func (s *Settings) Release() release.Versions {
	or := func(v Version, fallback string) string { return cmp.Or(string(v), fallback) }
	v, d := s.Versions, release.Defaults
	return release.Versions{
		Kubernetes: string(s.Kubernetes.Version), Etcd: or(v.Etcd, d.Etcd), Containerd: or(v.Containerd, d.Containerd),
		Runc: or(v.Runc, d.Runc), CNIPlugins: or(v.CNIPlugins, d.CNIPlugins), Flannel: or(v.Flannel, d.Flannel),
		CoreDNS: or(v.CoreDNS, d.CoreDNS),
	}
}

func (s *Settings) checkVersions(p *Problems) {
	v := s.Release()
	if v.Kubernetes == "" {
		p.Say("kubernetes.version", settings.Missing, `it is required, so that a newer Slipway never upgrades a cluster unasked; write one such as "1.36.3"`)
	}
	for _, c := range []struct{ key, version, first, last string }{
		{"kubernetes.version", v.Kubernetes, "1.33", "1.37"},
		{"versions.etcd", v.Etcd, "3.6", "3.6"},
		{"versions.containerd", v.Containerd, "2.1", "2.99"},
		{"versions.cniPlugins", v.CNIPlugins, "1.7", "1.99"},
	} {
		if minor := spec.Minor(c.version); !p.Has(c.key) && (minor < spec.Minor(c.first) || minor > spec.Minor(c.last)) {
			p.Add(c.key, c.version, "this Slipway runs %s", strings.Join(slices.Compact([]string{c.first, strings.Replace(c.last, ".99", ".x", 1)}), " to "))
		}
	}
}

func (f *FlagSettings) check(p *Problems) {
	checkFlags("kubernetes.flags.apiServer", f.APIServer, p,
		"secure-port", "etcd-servers", "service-cluster-ip-range", "encryption-provider-config", "authentication-config")
	checkFlags("kubernetes.flags.controllerManager", f.ControllerManager, p, "secure-port", "cluster-cidr", "service-cluster-ip-range")
	checkFlags("kubernetes.flags.scheduler", f.Scheduler, p, "secure-port")
	checkFlags("kubernetes.flags.kubelet", f.Kubelet, p, "hostname-override", "node-ip", "port", "healthz-port")
	checkFlags("kubernetes.flags.proxy", f.Proxy, p, "hostname-override", "healthz-bind-address")
}

var flagPattern = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)

// checkFlags takes the dashes off flag names, and refuses the flags that the agent must be sure of.
func checkFlags(key string, flags map[string]string, p *Problems, reserved ...string) {
	given := maps.Clone(flags)
	clear(flags)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		plain := strings.ToLower(strings.TrimLeft(strings.TrimSpace(name), "-"))
		if _, twice := flags[plain]; twice {
			p.Say(key+"."+plain, "is given twice", "keep one")
		} else if !flagPattern.MatchString(plain) {
			p.Say(key+"."+name, "is not a flag's name", "write the name as the key and its value after the colon")
		} else if slices.Contains(reserved, plain) {
			p.Add(key+"."+plain, given[name], "Slipway sets this flag and relies on it")
		} else if strings.ContainsRune(given[name], 0) {
			p.Say(key+"."+plain, "holds a NUL character", "no program can be given one")
		}
		flags[plain] = given[name]
	}
}

func checkURL(key, text string, plainHTTP bool, p *Problems) {
	if text == "" {
		return
	}
	u, err := url.Parse(text)
	switch {
	case err == nil && u.User != nil:
		p.Say(key, "holds a login", "every machine could read it; use a URL that needs none")
	case err != nil || u.Host == "" || u.RawQuery != "" || u.Scheme != "https" && (u.Scheme != "http" || !plainHTTP):
		p.Add(key, text, "use an https:// URL with no query")
	}
}

// checkHostName returns a DNS name in its plain form.
func checkHostName(key, name string, p *Problems) string {
	plain := strings.TrimSuffix(strings.ToLower(name), ".")
	if len(validation.IsDNS1123Subdomain(plain)) > 0 {
		p.Add(key, name, "use a DNS name, such as k8s.example.com")
	}
	return plain
}

func (d *DNSSettings) check(p *Problems) {
	if d.Name == "" {
		p.Say("dns.name", settings.Missing, "name the zone, or remove slipway:dns")
		return
	}
	d.Name = checkHostName("dns.name", d.Name, p)
	if d.PublicZone != "" {
		if d.PublicZone = checkHostName("dns.publicZone", d.PublicZone, p); !strings.HasSuffix("."+d.Name, "."+d.PublicZone) {
			p.Add("dns.publicZone", d.PublicZone, "slipway:dns.name (%s) does not lie in it", d.Name)
		}
	}
}

// complete gives the named sizes their plain form.
func (s *Shape) complete(size string) {
	if s.Size = cmp.Or(s.Size, size); slices.Contains([]string{"small", "medium", "large"}, strings.ToLower(s.Size)) {
		s.Size = strings.ToLower(s.Size)
	}
}

// Shapes returns the shape of every group by its config key, for a cloud to check.
func (s *Settings) Shapes() map[string]Shape {
	shapes := map[string]Shape{"controlPlane": s.ControlPlane.Shape}
	if s.Etcd.Dedicated() {
		shapes["etcd"] = s.Etcd.Shape
	}
	for name, pool := range s.NodePools {
		shapes["nodePools."+name] = pool.Shape
	}
	return shapes
}
