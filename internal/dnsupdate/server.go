package dnsupdate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/miekg/dns"

	"github.com/slipway/slipway/internal/resource"
)

// ErrUnreachable is wrapped by errors that come with no answer from the server.
var ErrUnreachable = errors.New("it cannot be reached")

// clockSlack is how many seconds the two clocks may differ by, as RFC 8945 recommends.
const clockSlack = 300

// exchange sends a signed message, and returns an answer only if that is signed too.
func exchange(ctx context.Context, s resource.DNSServer, m *dns.Msg) (*dns.Msg, error) {
	key := dns.Fqdn(s.KeyName)
	m.RecursionDesired = false
	m.SetTsig(key, dns.Fqdn(s.KeyAlgorithm), clockSlack, time.Now().Unix())
	client := dns.Client{Net: "tcp", Timeout: 10 * time.Second, TsigSecret: map[string]string{key: s.KeySecret}}
	answer, _, err := client.ExchangeContext(ctx, m, s.Server)
	if answer == nil {
		return nil, fmt.Errorf("slipway:dns.server is %s: %w: %w", s.Server, ErrUnreachable, err)
	}
	switch signature := answer.IsTsig(); {
	case signature == nil:
		return nil, fmt.Errorf("slipway:dns.server is %s: it answered %s without a TSIG signature; name the zone's primary server, not a resolver",
			s.Server, dns.RcodeToString[answer.Rcode])
	case signature.Error == dns.RcodeBadSig:
		return nil, fmt.Errorf("slipway:dns.keySecret is wrong: %s has another secret for the TSIG key %s (BADSIG)", s.Server, s.KeyName)
	case signature.Error == dns.RcodeBadKey:
		return nil, fmt.Errorf("slipway:dns.keyName is %s: %s has no TSIG key of that name with slipway:dns.keyAlgorithm %s (BADKEY)",
			s.KeyName, s.Server, s.KeyAlgorithm)
	case signature.Error == dns.RcodeBadTime:
		return nil, fmt.Errorf("the clocks of this computer and of %s differ by more than %d seconds, which TSIG refuses (BADTIME)", s.Server, clockSlack)
	case err != nil:
		return nil, fmt.Errorf("slipway:dns.server is %s: its answer, %s, cannot be verified: %w", s.Server, dns.RcodeToString[answer.Rcode], err)
	}
	return answer, nil
}

// lookUp returns the records of a name and type that the server has authority over.
func lookUp(ctx context.Context, s resource.DNSServer, name string, kind uint16) ([]dns.RR, error) {
	answer, err := exchange(ctx, s, new(dns.Msg).SetQuestion(name, kind))
	if err != nil || !answer.Authoritative {
		return nil, err
	}
	return slices.DeleteFunc(answer.Answer, func(r dns.RR) bool {
		return r.Header().Rrtype != kind || dns.CanonicalName(r.Header().Name) != name
	}), nil
}

// Zone returns the server's zone that a record lies in. It fails if the server does not accept the key.
func Zone(ctx context.Context, r resource.DNSRecord) (string, error) {
	name := dns.Fqdn(r.Name)
	for _, label := range dns.Split(name) {
		if apex, err := lookUp(ctx, r.DNSServer, name[label:], dns.TypeSOA); err != nil || len(apex) > 0 {
			return name[label:], err
		}
	}
	return "", fmt.Errorf("slipway:dns.server is %s: it serves no zone that holds %s; make the zone there, or change slipway:dns.name", r.Server, r.Name)
}

// update applies the changes that build adds, as one, and reports whether their prerequisites held.
func update(ctx context.Context, r resource.DNSRecord, build func(*dns.Msg)) (bool, error) {
	zone, err := Zone(ctx, r)
	if err != nil {
		return false, err
	}
	m := new(dns.Msg).SetUpdate(zone)
	build(m)
	answer, err := exchange(ctx, r.DNSServer, m)
	if err != nil {
		return false, err
	}
	switch answer.Rcode {
	case dns.RcodeSuccess:
		return true, nil
	case dns.RcodeNXRrset, dns.RcodeYXRrset:
		return false, nil
	case dns.RcodeRefused:
		return false, fmt.Errorf("slipway:dns.keyName is %s: %s knows that key but refuses the update; let it change A records at %s and TXT records at %s",
			r.KeyName, r.Server, r.Name, markPrefix+r.Name)
	}
	return false, fmt.Errorf("%s answered %s to the update of %s in zone %s; its log says why", r.Server, dns.RcodeToString[answer.Rcode], r.Name, zone)
}
