// Package openshift builds OpenShift and OKD on AWS, as infrastructure that the user's own installer is run for.
package openshift

import (
	"bytes"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/openshift"
	"github.com/slipway/slipway/internal/settings"
)

// Settings is what only OpenShift and OKD can be told. A zero value means the default.
type Settings struct {
	PullSecret  string         `json:"pullSecret" secret:"true" doc:"Logins to registries, in JSON, those to mirrors included. Required for openshift."`
	Image       string         `json:"image" doc:"An AMI of the region with the release's CoreOS. Default: the one that the installer names."`
	IngressFrom []netip.Prefix `json:"ingressFrom" doc:"Ranges that may reach the console and the applications, besides the cluster itself. Default: api.allowFrom."`
	Mirrors     []string       `json:"mirrors" doc:"Repositories that hold the release, each as host/path. Default: one in ECR if air-gapped with no proxy."`
	TrustBundle string         `json:"trustBundle" doc:"PEM certificates that the cluster trusts too, such as a mirror's or a proxy's."`
	Proxy       string         `json:"proxy" secret:"true" doc:"URL of the proxy that machines get out through."`
	NoProxy     []string       `json:"noProxy" doc:"Domains, addresses and ranges that machines reach directly."`
}

// Keys are all the config keys that apply. Any other is refused, whenever it is added.
var Keys = strings.Fields(`cloud distribution openshift name protect tags
	network.cidr network.podCidr network.serviceCidr network.zones network.airgapped network.nodePortsFrom
	api.access api.allowFrom ssh.allowFrom ssh.publicKey dns.name dns.publicZone
	aws.vpc.id aws.vpc.subnets aws.vpc.fixedSubnets aws.vpc.publicSubnets aws.nat aws.kmsKey aws.mirror aws.copyImages
	controlPlane.count controlPlane.size controlPlane.diskGiB controlPlane.diskType controlPlane.diskIops controlPlane.firstAddress
	nodePools.*.count nodePools.*.size nodePools.*.diskGiB nodePools.*.diskType nodePools.*.diskIops
	nodePools.*.labels nodePools.*.taints nodePools.*.spot`)

// noLogin serves OKD, whose images are public: the installer wants a login all the same.
const noLogin = `{"auths":{"none":{"auth":"bm9uZTpub25l"}}}`

// pointerRoom is what EC2's 16 KiB of user data leave beside a signed URL with a session's token in it.
const pointerRoom = 12 << 10

var repositoryPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]*(:\d+)?(/[a-z0-9][a-z0-9._-]*)+$`)

func (o *Settings) check(distribution string, p *components.Problems) {
	o.checkPullSecret(distribution, p)
	if o.Image != "" && !strings.HasPrefix(o.Image, "ami-") {
		p.Add("openshift.image", o.Image, "use an AMI's id")
	}
	for i, mirror := range o.Mirrors {
		if o.Mirrors[i] = strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(mirror), "https://"), "/"); !repositoryPattern.MatchString(o.Mirrors[i]) {
			p.Say(fmt.Sprintf("openshift.mirrors[%d]", i), "is no repository", "write one such as registry.example.com:5000/okd/release, with no tag and no login")
		}
	}
	o.TrustBundle = strings.ReplaceAll(o.TrustBundle, "\r\n", "\n")
	if o.TrustBundle != "" && !onlyCertificates(o.TrustBundle) {
		p.Say("openshift.trustBundle", "is not a list of certificates", "give them in PEM, and no key")
	}
	if u, err := url.Parse(o.Proxy); o.Proxy != "" && (err != nil || u.Scheme != "http" || u.Host == "") {
		p.Say("openshift.proxy", "is not a proxy's URL", "write one such as http://proxy.example.com:3128")
	}
	if o.Proxy == "" && len(o.NoProxy) > 0 && !p.Has("openshift.proxy") {
		p.Add("openshift.noProxy", o.NoProxy, "it needs slipway:openshift.proxy")
	}
	for i, item := range o.NoProxy {
		if o.NoProxy[i] = strings.ToLower(item); strings.ContainsAny(item, ", ") {
			p.Add(fmt.Sprintf("openshift.noProxy[%d]", i), item, "write each as an item of a list")
		}
	}
	if size := len(openshift.Pointer("", "", o.egress())); size > pointerRoom {
		p.Say("openshift.trustBundle", "is too long", "with a proxy it goes into the bootstrap machine's user data, where it takes %d of %d bytes; list only your own authorities", size, pointerRoom)
	}
}

func (o *Settings) egress() openshift.Egress {
	return openshift.Egress{Proxy: o.Proxy, NoProxy: o.NoProxy, TrustBundle: o.TrustBundle}
}

func (o *Settings) checkPullSecret(distribution string, p *components.Problems) {
	const key = "openshift.pullSecret"
	if o.PullSecret == "" {
		if o.PullSecret = noLogin; distribution != "okd" {
			p.Say(key, settings.Missing, "get yours from Red Hat, and run pulumi config set --secret --path slipway:%s < pull-secret.json", key)
		}
		return
	}
	var parsed struct {
		Auths map[string]struct{ Auth string }
	}
	var compact bytes.Buffer
	usable := json.Compact(&compact, []byte(o.PullSecret)) == nil && json.Unmarshal(compact.Bytes(), &parsed) == nil && len(parsed.Auths) > 0
	for _, login := range parsed.Auths {
		usable = usable && login.Auth != ""
	}
	if o.PullSecret = compact.String(); !usable {
		p.Say(key, "cannot be read", `it is JSON like {"auths": {"<registry>": {"auth": "<user:password in base64>"}}}`)
	}
}

func onlyCertificates(text string) bool {
	block, rest := pem.Decode([]byte(text))
	if block == nil {
		return false
	}
	_, err := x509.ParseCertificate(block.Bytes)
	return err == nil && (len(bytes.TrimSpace(rest)) == 0 || onlyCertificates(string(rest)))
}
