package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/cloud"
	"github.com/slipway/slipway/internal/health"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

func (c call) wasReady(ctx context.Context, url string) (bool, error) {
	s, err := c.open(ctx, url)
	if err != nil {
		return false, err
	}
	last, err := health.LastReady(ctx, s)
	if errors.Is(err, store.ErrUnreachable) {
		return true, nil // it may have been, and one machine at a time is always safe
	}
	return last != nil, err
}

var guard = kind[resource.Guard]{
	// Machines may be anywhere between the last update that finished and the last that began.
	check: func(ctx context.Context, c call, old *resource.Guard, in resource.Guard) error {
		if old != nil && old.Distribution != in.Distribution {
			return fmt.Errorf("slipway:distribution is %s: it was %s and cannot change, because no cluster turns into another; set it back, or build a new stack",
				cmp.Or(in.Distribution, "kubernetes"), cmp.Or(old.Distribution, "kubernetes"))
		}
		if old == nil || reflect.DeepEqual(old.Facts, in.Facts) {
			return nil
		}
		// First, and with no store, which another cloud's or region's credentials might not open.
		if err := old.Facts.AllowFixed(in.Facts); err != nil {
			return err
		}
		s, err := c.open(ctx, old.Store)
		if err != nil {
			return err
		}
		foundings, err := s.List(ctx, spec.FoundingPrefix)
		if errors.Is(err, store.ErrUnreachable) {
			return old.Facts.AllowStep(in.Facts)
		} else if err != nil {
			return err
		}
		last, err := health.LastReady(ctx, s)
		if err != nil || last == nil && len(foundings) == 0 {
			return err // nothing has run yet
		}
		return cmp.Or(old.Facts.AllowStep(in.Facts), cmp.Or(last, &old.Facts).AllowStep(in.Facts), last.AllowGrowth(in.Facts))
	},
	// Specs are published only after the guard is in the state, so any that precede it are another cluster's.
	apply: func(ctx context.Context, c call, old *resource.Guard, in resource.Guard) (outputs, error) {
		if in.Distribution != "" || old != nil && old.Store == in.Store {
			return nil, nil
		}
		s, err := c.open(ctx, in.Store)
		if err != nil {
			return nil, err
		}
		if specs, err := s.List(ctx, spec.SpecPrefix); errors.Is(err, store.ErrUnreachable) {
			return nil, nil // each machine is asked whose it is before it is used
		} else if err != nil || len(specs) == 0 {
			return nil, err
		}
		return nil, fmt.Errorf("the store %s belongs to a cluster that this stack's state does not know; "+
			"bring that state back, or build a stack of another name and set slipway:etcd.restoreFrom", in.Store)
	},
}

func (c call) warnAlone(machine string) {
	c.warn(machine + " has no peer to stand in for it: if this change restarts it, the API is down until it is back")
}

var gate = kind[resource.Gate]{
	check: func(_ context.Context, c call, old *resource.Gate, in resource.Gate) error {
		group := spec.GroupOf(in.Machine)
		if old != nil && group.Core() && !slices.Contains(in.Peers, string(group)+"-1") && !reflect.DeepEqual(old.Disruptive, in.Disruptive) {
			c.warnAlone(in.Machine)
		}
		return nil
	},
	apply: func(ctx context.Context, c call, old *resource.Gate, in resource.Gate) (outputs, error) {
		if old == nil || reflect.DeepEqual(old.Disruptive, in.Disruptive) || Rehearsing() {
			return nil, nil
		}
		s, err := c.open(ctx, in.Store)
		if err != nil {
			return nil, err
		}
		return nil, c.waiter(s).Clear(ctx, in.Machine, in.Peers)
	},
}

// onlyUnprotects lets a cluster that is down lose its protection, or it could never be destroyed.
func onlyUnprotects(old, in resource.Ready) bool {
	was := old.Protect
	old.Protect = false
	return was && reflect.DeepEqual(old, in)
}

var ready = kind[resource.Ready]{
	keepsInputs: true,
	apply: func(ctx context.Context, c call, old *resource.Ready, in resource.Ready) (outputs, error) {
		if old != nil && onlyUnprotects(*old, in) {
			return nil, nil
		}
		s, err := c.open(ctx, in.Store)
		if err != nil {
			return nil, err
		}
		if Rehearsing() {
			c.warn("this is a rehearsal: no machine has booted, so there is nothing to wait for")
			return nil, s.Put(ctx, spec.ReadyKey, store.JSON(in.Facts))
		}
		return nil, c.waiter(s).Ready(ctx, in)
	},
	sound: func(ctx context.Context, c call, in resource.Ready) (bool, error) {
		s, err := c.open(ctx, in.Store)
		if err != nil || Rehearsing() {
			return true, err
		}
		reports, err := health.Current(ctx, health.NewReader(s, spec.StatusPrefix))
		return len(reports.Judge(in)) == 0, err
	},
	remove: func(_ context.Context, _ call, in resource.Ready) error {
		if in.Protect {
			return errors.New("slipway:protect is true, so nothing has been deleted; to lose this cluster with its data and backups, " +
				"set it to false, run the update, and destroy again")
		}
		return nil
	},
}

var sweep = kind[resource.Sweep]{
	apply: func(context.Context, call, *resource.Sweep, resource.Sweep) (outputs, error) { return nil, nil },
	remove: func(ctx context.Context, c call, in resource.Sweep) error {
		operator, err := cloud.Operator(ctx, in.Store, c.credentials)
		if err != nil {
			return err
		}
		kept, err := operator.Sweep(ctx, in.Cluster)
		if len(kept) > 0 {
			c.warn("these volumes were made through Kubernetes and are kept: " + strings.Join(kept, ", "))
		}
		return err
	},
}
