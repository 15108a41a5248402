package provider

import (
	"context"
	"errors"
	"net/netip"

	"github.com/slipway/slipway/internal/dnsupdate"
	"github.com/slipway/slipway/internal/resource"
)

var dnsRecord = kind[resource.DNSRecord]{
	// A wrong key shows at preview, before any record has been taken away.
	check: func(ctx context.Context, _ call, old *resource.DNSRecord, in resource.DNSRecord) error {
		if Rehearsing() || old != nil && old.DNSServer == in.DNSServer && old.Name == in.Name {
			return nil
		}
		_, err := dnsupdate.Zone(ctx, in)
		return err
	},
	apply: func(ctx context.Context, c call, old *resource.DNSRecord, in resource.DNSRecord) (outputs, error) {
		switch {
		case Rehearsing():
			return nil, nil
		case old == nil:
			return nil, dnsupdate.Put(ctx, in, netip.Addr{})
		case old.Server == in.Server && old.Name == in.Name && old.Owner == in.Owner:
			return nil, dnsupdate.Put(ctx, in, old.Address)
		case old.Server == in.Server:
			old.DNSServer = in.DNSServer // the old key may be gone
		}
		// The old one goes first, since the two addresses may be one server's.
		if err := dnsupdate.Remove(ctx, *old); err != nil && old.Server == in.Server {
			return nil, err
		} else if err != nil {
			c.warn(old.Name + " is left on the former server: " + err.Error())
		}
		return nil, dnsupdate.Put(ctx, in, old.Address)
	},
	// A DNS server that is down must not hold up the repair of a cluster.
	sound: func(ctx context.Context, c call, in resource.DNSRecord) (bool, error) {
		if Rehearsing() {
			return true, nil
		}
		present, err := dnsupdate.Present(ctx, in)
		if errors.Is(err, dnsupdate.ErrUnreachable) {
			c.warn(in.Name + " was not checked: " + err.Error())
			return true, nil
		}
		return present, err
	},
	remove: func(ctx context.Context, _ call, in resource.DNSRecord) error {
		if Rehearsing() {
			return nil
		}
		return dnsupdate.Remove(ctx, in)
	},
}
