package remote

import (
	"context"
	"crypto/hmac"
	"encoding/json"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/spec"
)

// visit is a login on a machine, with what the machine says of itself.
type visit struct {
	*connection
	who string
	// claim is empty if the machine is no cluster's.
	claim claim
	// running is the digest of the files that its agent was last started with, if that is running.
	running string
}

const (
	claimPath   = "/etc/slipway/claim.json"
	appliedPath = "/etc/slipway/applied"
	// greeting prints a line for each of the caller's address, the claim and the digest.
	greeting = `printf '%s\n' "${1%% *}" "$(cat ` + claimPath + ` 2>/dev/null)" "$(systemctl -q is-active slipway-node && cat ` + appliedPath + `)"`
)

// visit logs in to a machine. Its host key must be the given one, or else the pinned one if there is one.
func (o *Operator) visit(ctx context.Context, name string, address netip.Addr, pinned string) (_ *visit, err error) {
	if given := o.access.HostKeys[name]; given != "" {
		pinned = given
	}
	v := &visit{who: fmt.Sprintf("%s (%s)", name, address)}
	var through dialer = &net.Dialer{}
	release := func() error { return nil }
	if o.access.Bastion != nil {
		// It carries only what the machine's own host key protects, and Check has looked at its key.
		bastion, err := o.bastion(ctx, "")
		if err != nil {
			return nil, err
		}
		through, release = bastion, bastion.Close
	}
	if v.connection, err = dial(ctx, through, netip.AddrPortFrom(address, uint16(o.access.Port)).String(), v.who, o.access.Login, pinned); err != nil {
		_ = release()
		return nil, err
	}
	go func() { _, _ = v.Wait(), release() }()
	if err := o.greet(ctx, v); err != nil {
		_ = v.Close()
		return nil, err
	}
	return v, nil
}

func (o *Operator) greet(ctx context.Context, v *visit) error {
	ctx, cancel := context.WithTimeout(ctx, loginLimit)
	defer cancel()
	printed, err := v.run(ctx, nil, greeting)
	if err != nil {
		return fmt.Errorf("%s %w as root: %w", v.who, errLogin, err)
	}
	lines := strings.Split(printed, "\n")
	from, err := netip.ParseAddr(lines[0])
	if err != nil || len(lines) != 4 {
		return fmt.Errorf("%s prints %.100q where it should not; make the shell of %s quiet when it is not interactive", v.who, lines[0], v.User())
	}
	if ranges := o.access.From; len(ranges) > 0 && !slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return r.Contains(from.Unmap()) }) {
		err := fmt.Errorf("slipway:ssh.allowFrom is %v: %s sees this connection come from %s, so the firewall would lock you out; add that address", ranges, v.who, from)
		o.refusal.CompareAndSwap(nil, &err)
		return err
	}
	if v.running = lines[2]; lines[1] != "" {
		if err := json.Unmarshal([]byte(lines[1]), &v.claim); err != nil {
			return fmt.Errorf("%s: %s: %w", v.who, claimPath, err)
		}
	}
	if v.claim.Store == o.StoreURL() {
		o.reached.Store(true)
	}
	return nil
}

// openCopy returns a stream to a machine's copy of the store.
func (o *Operator) openCopy(ctx context.Context, m spec.Member) (net.Conn, error) {
	v, err := o.visit(ctx, m.Name, m.Address, "")
	if err != nil {
		return nil, err
	}
	if !hmac.Equal(v.claim.Voucher, o.voucher(m.Name, v.hostKey)) {
		_ = v.Close()
		return nil, fmt.Errorf("%s is not a machine of this cluster, or %w than the pinned one", v.who, ErrHostKey)
	}
	stream, err := v.stream("exec " + spec.AgentPath + " store")
	if err != nil {
		_ = v.Close()
	}
	return stream, err
}
