package remote

import (
	"context"
	_ "embed" // for the script
	"errors"
	"fmt"
	"time"

	"github.com/slipway/slipway/internal/cloud/lan"
)

//go:embed leave.sh
var leaveScript string

// leavePath lets a machine be freed by hand, when the state of its cluster is lost.
const leavePath = "/etc/slipway/leave.sh"

// Detach takes a machine's right to the store away, and wipes it unless it is about to be deleted.
// The warning says what had to be left on it.
func (o *Operator) Detach(ctx context.Context, m Known) (warning string, err error) {
	if _, replaced := o.attached.Load(m.Name); replaced {
		return "", nil
	}
	if err := o.Delete(ctx, lan.RecordKey(m.Name)); err != nil {
		return "", err
	}
	if l := o.links[m.Name]; l != nil {
		l.Lock()
		l.gone = true
		l.Unlock()
	}
	if m.Instance != "" {
		return "", nil
	}
	v, err := o.reach(ctx, m)
	switch {
	case errors.Is(err, lan.ErrSilent) && !o.reached.Load():
		return "", fmt.Errorf("%w. Nor does any other machine, so the fault may be on this side; if it is gone for good, remove this resource with pulumi state delete", err)
	case errors.Is(err, lan.ErrSilent) || errors.Is(err, ErrHostKey):
		return fmt.Sprintf("%s has not been wiped; if it comes back, run sh %s on it as root. %v", m.Name, leavePath, err), nil
	case err != nil:
		return "", err
	}
	defer func() { _ = v.Close() }()
	if v.claim.Store != o.StoreURL() || v.claim.Name != m.Name {
		return "", nil // it has been freed already
	}
	ctx, cancel := context.WithTimeout(ctx, 15*time.Minute)
	defer cancel()
	if _, err := v.run(ctx, nil, leaveScript); err != nil {
		return "", fmt.Errorf("wiping %s: %w", v.who, err)
	}
	return "", nil
}
