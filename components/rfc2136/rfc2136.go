// Package rfc2136 makes DNS records by dynamic update, for the clouds that have no DNS service.
// Such a cloud has the features "dns" and "rfc2136".
package rfc2136

import (
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/settings"
)

// maxName leaves room, in the 253 characters of a DNS name, for the longest machine's name and the owner's mark.
const maxName = 210

// Check completes slipway:dns, if it is set, and reports what is wrong with it.
func Check(s *components.Settings, p *components.Problems) {
	d := s.DNS
	if d == nil {
		return
	}
	if d.PublicZone != "" {
		p.Add("dns.publicZone", d.PublicZone, "here the records go to slipway:dns.server alone; remove it")
	}
	if len(d.Name) > maxName {
		p.Add("dns.name", d.Name, "use at most %d characters", maxName)
	}
	d.KeyAlgorithm, d.TTLSeconds = cmp.Or(d.KeyAlgorithm, "hmac-sha256"), cmp.Or(d.TTLSeconds, 300)

	if server, ok := components.WithPort(d.Server, 53); d.Server == "" {
		p.Say("dns.server", settings.Missing, "name the zone's primary server, or remove slipway:dns")
	} else if !ok {
		p.Add("dns.server", d.Server, "use a host or host:port, such as 10.0.0.2 or ns1.example.com:5353")
	} else {
		d.Server = server
	}
	if d.KeyName = strings.TrimSuffix(strings.ToLower(d.KeyName), "."); d.KeyName == "" {
		p.Say("dns.keyName", settings.Missing, "updates are signed with a TSIG key; tsig-keygen makes one")
	} else if len(validation.IsDNS1123Subdomain(strings.ReplaceAll(d.KeyName, "_", "x"))) > 0 {
		p.Add("dns.keyName", d.KeyName, "a key's name has letters, digits, dots, hyphens and underscores")
	}
	// BIND writes a long secret with spaces in it.
	if d.KeySecret = strings.Join(strings.Fields(d.KeySecret), ""); d.KeySecret == "" {
		p.Say("dns.keySecret", settings.Missing, "set it with pulumi config set --secret --path dns.keySecret")
	} else if _, err := base64.StdEncoding.DecodeString(d.KeySecret); err != nil {
		p.Say("dns.keySecret", "is not base64", "give what stands between the quotes after secret in the key's file")
	}
}

// Record makes <host>.<dns.name> lead to an address, if slipway:dns is set.
func Record(ctx *pulumi.Context, s *components.Settings, name, host string, address pulumi.StringInput, opts ...pulumi.ResourceOption) error {
	d := s.DNS
	if d == nil {
		return nil
	}
	record := resource.DNSRecord{
		DNSServer: resource.DNSServer{Server: d.Server, KeyName: d.KeyName, KeyAlgorithm: d.KeyAlgorithm},
		Name:      host + "." + d.Name, TTL: d.TTLSeconds, Owner: "cluster " + s.Name + " at " + s.API.Address.String(),
	}
	_, err := bind.Register(ctx, resource.DNSRecordToken, name, record,
		pulumi.Map{"address": address, "keySecret": pulumi.ToSecret(d.KeySecret)}, opts...)
	return err
}
