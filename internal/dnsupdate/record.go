// Package dnsupdate keeps A records on a DNS server by RFC 2136. A TXT record at _slipway.<name> says whose each is,
// and every update has that as a prerequisite, so the server itself refuses to change anyone else's.
package dnsupdate

import (
	"context"
	"fmt"
	"net/netip"
	"slices"

	"github.com/miekg/dns"

	"github.com/slipway/slipway/internal/resource"
)

const markPrefix = "_slipway."

// A message keeps and alters the records that it is given, so these three make new ones each time.

func header(name string, kind uint16, ttl int) dns.RR_Header {
	return dns.RR_Header{Name: dns.Fqdn(name), Rrtype: kind, Class: dns.ClassINET, Ttl: uint32(ttl)}
}

func address(r resource.DNSRecord, a netip.Addr) []dns.RR {
	return []dns.RR{&dns.A{Hdr: header(r.Name, dns.TypeA, r.TTL), A: a.AsSlice()}}
}

func mark(r resource.DNSRecord) []dns.RR {
	return []dns.RR{&dns.TXT{Hdr: header(markPrefix+r.Name, dns.TypeTXT, r.TTL), Txt: []string{r.Owner}}}
}

// Put makes the record, or adopts it from an update that was killed. was is its address until now, if it had one.
func Put(ctx context.Context, r resource.DNSRecord, was netip.Addr) error {
	done, err := update(ctx, r, func(m *dns.Msg) {
		m.Used(mark(r))
		// Beside a CNAME, a server drops a new record and reports success.
		m.RRsetNotUsed([]dns.RR{&dns.ANY{Hdr: header(r.Name, dns.TypeCNAME, 0)}})
		if was.IsValid() {
			m.Remove(address(r, was))
		}
		m.Insert(address(r, r.Address))
	})
	if done || err != nil {
		return err
	}
	done, err = update(ctx, r, func(m *dns.Msg) {
		for _, kind := range []uint16{dns.TypeA, dns.TypeAAAA, dns.TypeCNAME} {
			m.RRsetNotUsed([]dns.RR{&dns.ANY{Hdr: header(r.Name, kind, 0)}})
		}
		m.RRsetNotUsed(mark(r))
		m.Insert(append(address(r, r.Address), mark(r)...))
	})
	if !done && err == nil {
		err = fmt.Errorf("%s has records at %s or %s that are not this cluster's, and they are left as they are; "+
			"delete them, or change slipway:dns.name", r.Server, r.Name, markPrefix+r.Name)
	}
	return err
}

// Remove deletes the record if it is still this owner's, and nothing else at its name.
func Remove(ctx context.Context, r resource.DNSRecord) error {
	_, err := update(ctx, r, func(m *dns.Msg) {
		m.Used(mark(r))
		m.Remove(append(address(r, r.Address), mark(r)...))
	})
	return err
}

// Present reports whether the server answers with the record.
func Present(ctx context.Context, r resource.DNSRecord) (bool, error) {
	found, err := lookUp(ctx, r.DNSServer, dns.Fqdn(r.Name), dns.TypeA)
	return slices.ContainsFunc(found, func(a dns.RR) bool { return dns.IsDuplicate(a, address(r, r.Address)[0]) }), err
}
