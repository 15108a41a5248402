package components

import (
	"crypto/x509"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/internal/spec"
)

// ControlPlaneSettings configures the machines that run the API.
type ControlPlaneSettings struct {
	Count *int `json:"count" default:"3" min:"1" max:"9" doc:"Machines. 1, 3, 5 or 7 unless etcd has its own."`
	Shape
	FirstAddress netip.Addr `json:"firstAddress" doc:"Address of the first machine. Default: host 10 of the fixed subnet."`
}

func (s *ControlPlaneSettings) check(dedicatedEtcd bool, p *Problems) {
	s.complete("medium")
	if dedicatedEtcd || p.Has("etcd.count") {
		return
	}
	const more = ", or give etcd machines of its own with slipway:etcd.count"
	if *s.Count > 7 && !p.Has("controlPlane.count") {
		p.Add("controlPlane.count", *s.Count, "etcd runs on them and has at most 7 members; use 1, 3, 5 or 7"+more)
	}
	checkOdd("controlPlane.count", *s.Count, more, p)
}

// APISettings configures how people reach the API.
type APISettings struct {
	Access    string         `json:"access" enum:"private,public" default:"private" doc:"Whether the API's balancer has a public address."`
	Address   netip.Addr     `json:"address" needs:"lan" doc:"A free address in network.cidr, which one control-plane machine at a time holds for the API. Required on a LAN."`
	AllowFrom []netip.Prefix `json:"allowFrom" needs:"ranges" doc:"Ranges that may connect. Required if public; if private, added to the machines' range."`
	Port      int            `json:"port" default:"6443" min:"1" max:"29999" doc:"The port of the balancer and of the API servers."`
	Names     []string       `json:"names" doc:"Further DNS names and addresses for the API's certificate."`
	OIDC      *OIDCSettings  `json:"oidc" doc:"Login through an identity provider."`
}

// OIDCSettings configures login through an identity provider.
type OIDCSettings struct {
	IssuerURL     string              `json:"issuerUrl" doc:"The provider's issuer. Required."`
	ClientID      string              `json:"clientId" doc:"The audience of tokens. Required."`
	UsernameClaim string              `json:"usernameClaim" default:"sub" doc:"The claim that names the user, who is then oidc:<name>."`
	GroupsClaim   string              `json:"groupsClaim" default:"groups" doc:"The claim that lists groups, each then oidc:<group>."`
	CA            string              `json:"ca" doc:"PEM certificates that the provider is verified with. Default: the system's."`
	Roles         map[string][]string `json:"roles" doc:"Groups by the ClusterRole they get, such as view: [developers]."`
}

func (s *APISettings) check(p *Problems) {
	if s.Access == "public" && len(s.AllowFrom) == 0 {
		p.Say("api.allowFrom", settings.Missing, "a public API needs the ranges that may connect; write 0.0.0.0/0 for the whole world")
	}
	if slices.Contains([]int{22, spec.EtcdClientPort, spec.EtcdPeerPort, spec.ProxyPort}, s.Port) || s.Port >= 10248 && s.Port <= 10259 {
		p.Add("api.port", s.Port, "control-plane machines use that port for something else")
	}
	for i, name := range s.Names {
		if _, err := netip.ParseAddr(name); err != nil {
			s.Names[i] = checkHostName(fmt.Sprintf("api.names[%d]", i), name, p)
		}
	}
	if o := s.OIDC; o != nil {
		if o.IssuerURL == "" {
			p.Say("api.oidc.issuerUrl", settings.Missing, "login needs the provider's URL")
		}
		checkURL("api.oidc.issuerUrl", o.IssuerURL, false, p)
		if o.ClientID == "" {
			p.Say("api.oidc.clientId", settings.Missing, "login needs the client that tokens are issued for")
		}
		if o.CA != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(o.CA)) {
			p.Say("api.oidc.ca", "holds no certificate", "give it in PEM")
		}
		for role := range o.Roles {
			if role == "" || strings.ContainsAny(role, "/% ") {
				p.Say("api.oidc.roles."+role, "is not a ClusterRole's name", "use one such as view, edit or cluster-admin")
			}
		}
	}
}

// ControlPlaneArgs are the inputs of a ControlPlane.
type ControlPlaneArgs struct {
	Cluster        *Cluster
	SecurityGroups *SecurityGroups
	Pki            *Pki
	Etcd           *EtcdCluster
}

// ControlPlane is the API servers, controller managers and schedulers, and the balancer before them.
type ControlPlane struct {
	pulumi.ResourceState

	// Endpoint is the API's URL.
	Endpoint pulumi.StringOutput
	// Balancer is the balancer's own name or address.
	Balancer pulumi.StringOutput
	Machines []*Machine

	published *bind.Resource
}

// NewControlPlane makes the control plane's spec, machines and balancer.
func NewControlPlane(ctx *pulumi.Context, name string, args *ControlPlaneArgs, opts ...pulumi.ResourceOption) (*ControlPlane, error) {
	c, s, pki := args.Cluster, args.Cluster.Settings, args.Pki
	cp := &ControlPlane{}
	err := ctx.RegisterComponentResource("slipway:index:ControlPlane", name, cp, opts...)
	if err != nil {
		return nil, err
	}
	machines := row{GroupArgs: GroupArgs{
		Group: spec.ControlPlaneGroup, Shape: s.ControlPlane.Shape,
		Firewall: s.FirewallGroups(spec.ControlPlaneGroup),
	}}
	var etcdSpec pulumi.StringInput
	if s.Etcd.Dedicated() {
		etcdSpec = args.Etcd.published.Revision
	} else {
		machines.etcdVolumeGiB = args.Etcd.volumeGiB
	}
	cp.published, err = c.publish(ctx, name, s.ControlPlane.Shape, c.controlPlaneSpec(args.Etcd.description), pulumi.Map{
		"kubernetes": pki.Kubernetes.private(), "etcd": pki.Etcd.private(), "frontProxy": pki.FrontProxy.private(),
		"serviceAccount": pki.serviceAccount, "encryption": pki.encryption, "joinToken": pki.joinToken,
	}, etcdSpec, c.child(cp, append(args.Etcd.snapshot, args.SecurityGroups)...)...)
	if err != nil {
		return nil, err
	}
	machines.after = []pulumi.Resource{cp.published, args.Etcd}
	if cp.Machines, err = c.addMachines(ctx, name, &machines, c.child(cp, args.SecurityGroups)...); err != nil {
		return nil, err
	}

	host, own, err := c.Cloud.Balancer(ctx, name+"-api", c.Machines[spec.ControlPlaneGroup], c.child(cp, args.SecurityGroups)...)
	if err != nil {
		return nil, err
	}
	if _, err := c.register(ctx, resource.EndpointToken, name+"-endpoint", resource.Endpoint{}, pulumi.Map{"host": own}, c.child(cp)...); err != nil {
		return nil, err
	}
	cp.Endpoint, cp.Balancer = pulumi.Sprintf("https://%s:%d", host, s.API.Port), own
	return cp, ctx.RegisterResourceOutputs(cp, pulumi.Map{"endpoint": cp.Endpoint})
}

func (p *Plan) controlPlaneSpec(etcd *spec.Etcd) spec.Node {
	s, flags := p.Settings, p.Settings.Kubernetes.Flags
	node := spec.Node{Group: spec.ControlPlaneGroup, Etcd: etcd, Kubelet: s.kubelet(), ControlPlane: &spec.ControlPlane{
		Names: s.API.Names, ShutdownDelay: Duration(p.Cloud.Traits().BalancerDelay), OIDC: (*spec.OIDC)(s.API.OIDC),
		APIServerFlags: flags.APIServer, ControllerManagerFlags: flags.ControllerManager, SchedulerFlags: flags.Scheduler,
	}}
	if s.DNS != nil {
		node.ControlPlane.Names = append(slices.Clone(s.API.Names), "api."+s.DNS.Name)
	}
	node.Kubelet.Labels = map[string]string{spec.ControlPlaneRole: ""}
	if len(s.NodePools) > 0 {
		node.Kubelet.Labels["node.kubernetes.io/exclude-from-external-load-balancers"] = ""
		node.Kubelet.Taints = []spec.Taint{{Key: spec.ControlPlaneRole, Effect: "NoSchedule"}}
	}
	return node
}
