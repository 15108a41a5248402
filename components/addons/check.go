package addons

import (
	"cmp"
	"fmt"
	"maps"
	"net/mail"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/internal/spec"
)

// On returns the keys below slipway:addons that switch something on.
func (s *Settings) On() (keys []string) {
	for field, value := range reflect.ValueOf(*s).Fields() {
		if !value.IsNil() && (value.Kind() != reflect.Map || value.Len() > 0) {
			keys = append(keys, field.Tag.Get("json"))
		}
	}
	return keys
}

// Check reports what the tags cannot, and fills in the defaults that follow from other settings.
// ownStorage says that the cloud has a storage driver of its own.
func (s *Settings) Check(c Cluster, ownStorage bool, p *settings.Problems) {
	if s.Ingress != nil {
		s.Ingress.check(c, p)
	}
	if s.Storage != nil {
		s.Storage.check(c, ownStorage, p)
	}
	if s.Autoscaler != nil && len(c.poolsWith(Pool.scales)) == 0 && !p.Has("nodePools") {
		p.Say("addons.autoscaler", settings.Set, "no pool has a min below its max")
	}
	if s.GPU != nil && len(c.Pools) == 0 {
		p.Say("addons.gpu", settings.Set, "there is no pool; add one whose machines have GPUs")
	}
	if s.NetworkPolicy != nil && c.CNI != "flannel" {
		p.Say("addons.networkPolicy", settings.Set, "it applies to flannel, and slipway:cni is %s, which must enforce policies itself", c.CNI)
	}
	if s.Cilium != nil && c.CNI != Cilium {
		p.Say("addons.cilium", settings.Set, "it needs slipway:cni: cilium")
	}
	taken := map[string]string{}
	for _, a := range Plan(s, c) {
		for _, r := range a.Releases {
			taken[r.Namespace+"/"+r.Name] = a.Name
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Charts)) {
		s.checkChart(name, c, taken, p)
	}
	for _, name := range slices.Sorted(maps.Keys(s.ServiceAccounts)) {
		s.ServiceAccounts[name].check(name, c, p)
	}
}

func (s *IngressSettings) check(c Cluster, p *settings.Problems) {
	if len(s.AllowFrom) > 0 && len(c.poolsWith(Pool.edge)) > 0 {
		p.Add("addons.ingress.allowFrom", s.AllowFrom, "an edge pool's ports are open to the world")
	}
	const key = "addons.ingress.letsEncrypt"
	switch acme := s.LetsEncrypt; {
	case acme == nil:
	case c.Airgapped:
		p.Say(key, settings.Set, "an air-gapped network (slipway:network.airgapped) cannot reach Let's Encrypt")
	case acme.Email == "":
		p.Say(key+".email", settings.Missing, "give the address of the account")
	default:
		if address, err := mail.ParseAddress(acme.Email); err != nil || address.Address != acme.Email {
			p.Add(key+".email", acme.Email, "use one plain address, such as ops@example.com")
		}
	}
}

func (s *StorageSettings) check(c Cluster, own bool, p *settings.Problems) {
	if own {
		if s.Replicas != 0 {
			p.Add("addons.storage.replicas", s.Replicas, "it applies to LINSTOR, and this cloud has volumes of its own")
		}
		return
	}
	total := 0
	for _, tier := range tiers {
		machines := c.machinesWith(tier)
		if total += machines; machines > 0 && machines < s.Replicas {
			p.Add("addons.storage.replicas", s.Replicas, "each copy needs a machine, and tier %s has %d", tier, machines)
		}
	}
	if total == 0 && !p.Has("nodePools") {
		p.Say("addons.storage", settings.Set, "no machine has a disk for it; give a pool disks, such as disks: {ssd: ...}")
	}
}

// maxRelease is the longest name that Helm gives a release.
const maxRelease = 53

func (s *Settings) checkChart(name string, c Cluster, taken map[string]string, p *settings.Problems) {
	key, chart := "addons.charts."+name, s.Charts[name]
	if len(validation.IsDNS1123Label(name)) > 0 || len(name) > maxRelease {
		p.Say(key, "is not a usable name", "use at most %d lower-case letters, digits and hyphens", maxRelease)
	} else if chart.Namespace = cmp.Or(chart.Namespace, name); len(validation.IsDNS1123Label(chart.Namespace)) > 0 {
		p.Add(key+".namespace", chart.Namespace, "use at most 63 lower-case letters, digits and hyphens")
	} else if other := taken[chart.Namespace+"/"+name]; other != "" {
		p.Say(key, "is not a usable name", "the add-on %s has a release of that name in %s", other, chart.Namespace)
	}
	chart.checkSource(key, p)
	if chart.Network && c.CNI != "none" {
		p.Add(key+".podNetwork", true, "it needs slipway:cni: none")
	}
	for i, other := range chart.After {
		if _, ok := s.Charts[other]; !ok {
			p.Add(fmt.Sprintf("%s.after[%d]", key, i), other, "slipway:addons.charts has no such key")
		} else if s.follows(other, name, map[string]bool{}) {
			p.Add(fmt.Sprintf("%s.after[%d]", key, i), other, "that makes a circle")
		} else if chart.Network && !s.Charts[other].Network {
			p.Add(fmt.Sprintf("%s.after[%d]", key, i), other, "a chart with podNetwork can follow only another with it")
		}
	}
	s.Charts[name] = chart
}

// follows reports whether a chart is another or waits for it.
func (s *Settings) follows(name, other string, seen map[string]bool) bool {
	if seen[name] {
		return false
	}
	seen[name] = true
	return name == other || slices.ContainsFunc(s.Charts[name].After, func(next string) bool { return s.follows(next, other, seen) })
}

func (s ChartSettings) checkSource(key string, p *settings.Problems) {
	scheme, _, isURL := strings.Cut(s.Chart, "://")
	whole := isURL || strings.HasPrefix(s.Chart, "/") || strings.HasPrefix(s.Chart, "./") || strings.HasPrefix(s.Chart, "../")
	tagged := scheme == "oci" && strings.ContainsAny(s.Chart[strings.LastIndex(s.Chart, "/"):], ":@")
	repository, err := url.Parse(s.Repository)
	switch {
	case s.Chart == "":
		p.Say(key+".chart", settings.Missing, "name the chart")
	case whole && s.Repository != "":
		p.Add(key+".chart", s.Chart, "with a repository, give only the chart's name")
	case !whole && s.Repository == "":
		p.Say(key+".repository", settings.Missing, "say where %s comes from, or start a path with ./", s.Chart)
	case err == nil && repository.User != nil:
		p.Say(key+".repository", "holds a login", "use username and password")
	case !whole && (err != nil || repository.Scheme != "https" && repository.Scheme != "http"):
		p.Add(key+".repository", s.Repository, "use an https:// URL; a chart in a registry is written chart: oci://<registry>/<name>")
	case s.Version == "" && (!whole || scheme == "oci" && !tagged):
		p.Say(key+".version", settings.Missing, "it is required, so that no update upgrades the chart unasked")
	case s.Version != "" && whole && scheme != "oci":
		p.Add(key+".version", s.Version, "a path or an archive has one version; remove it")
	}
	if (s.Username != "" || s.Password != "") && (s.Username == "" || s.Password == "" || s.Repository == "") {
		p.Say(key, "has part of a login", "give repository, username and password; for a registry, use helm registry login")
	}
}

func (s AccountSettings) check(name string, c Cluster, p *settings.Problems) {
	key := "addons.serviceAccounts." + name
	if namespace, account, _ := strings.Cut(name, "/"); len(validation.IsDNS1123Label(namespace))+len(validation.IsDNS1123Subdomain(account)) > 0 {
		p.Say(key, "is not a usable name", "write <namespace>/<name>, in lower case")
	}
	if len(s.PolicyARNs) == 0 && len(s.Policy) == 0 && !p.Has(key) {
		p.Say(key, "allows nothing", "give policyArns or policy")
	}
	if spec.Minor(c.Kubernetes) < spec.Minor("1.36") && !p.Has("kubernetes.version") {
		p.Add("kubernetes.version", c.Kubernetes, "slipway:addons.serviceAccounts needs the admission policies of 1.36 or later")
	}
}
