package health

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

// LastReady returns the facts of the last update that finished, or nil if none has.
func LastReady(ctx context.Context, s store.Store) (*spec.Facts, error) {
	facts, err := store.ReadJSON[spec.Facts](ctx, s, spec.ReadyKey)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return facts, err
}

// Ready waits until the cluster is as wanted, retires the machines that are not, and records that.
func (w Waiter) Ready(ctx context.Context, want resource.Ready) error {
	// An update that was interrupted, and then taken back, may have left some.
	markers, err := w.Store.List(ctx, spec.RetirePrefix)
	for _, o := range markers {
		err = errors.Join(err, w.Store.Delete(ctx, o.Key))
	}
	if err != nil {
		return err
	}
	var unwanted []string
	err = w.Wait(ctx, func(reports Reports) []Finding {
		unwanted = nil
		for name := range reports {
			if _, scales := want.Pools[spec.GroupOf(name)]; !scales && want.Machines[name] == "" {
				unwanted = append(unwanted, name)
			}
		}
		return reports.Judge(want)
	})
	if err != nil {
		return err
	}
	// A machine that is dead no longer reports, and may still have a Node.
	if last, err := LastReady(ctx, w.Store); err != nil {
		return err
	} else if last != nil {
		unwanted = append(unwanted, slices.DeleteFunc(last.Machines, func(name string) bool {
			_, scales := want.Pools[spec.GroupOf(name)]
			return scales || want.Machines[name] != ""
		})...)
	}
	if err := w.Retire(ctx, unwanted...); err != nil {
		return err
	}
	return w.Store.Put(ctx, spec.ReadyKey, store.JSON(want.Facts))
}

// Retire has the machines' nodes drained and deleted. The order holds for their present boot only,
// so a machine that is started again under the same name joins again.
func (w Waiter) Retire(ctx context.Context, names ...string) error {
	if len(names) == 0 {
		return nil
	}
	reports, err := NewReader(w.Store, spec.StatusPrefix).Read(ctx)
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return reports[name].Status == nil })
	for _, name := range names {
		if err := w.Store.Put(ctx, spec.RetirePrefix+name+"/"+reports[name].Boot, store.JSON(nil)); err != nil {
			return err
		}
	}
	return w.Wait(ctx, func(now Reports) []Finding {
		leader := now.Summary()
		var findings []Finding
		for _, name := range names {
			if leader.Status == nil || !slices.Contains(leader.Cluster.Retired, reports[name].Boot) {
				findings = append(findings, waiting(reports[name].who(), "being drained"))
			}
		}
		if len(findings) > 0 && leader.Status != nil {
			return append(now.check(leader.Machine.Name, leader.Cluster.Groups[spec.ControlPlaneGroup].Spec, spec.ClusterPart), findings...)
		}
		return findings
	})
}

// Clear returns once a machine may be stopped: its peers are healthy on their published specs and,
// if it is a worker, it is drained. A core machine that is already down needs nobody's leave.
func (w Waiter) Clear(ctx context.Context, machine string, peers []string) error {
	last, err := LastReady(ctx, w.Store)
	if err != nil || last == nil {
		return err
	}
	// Machines that this update adds may come later in the line.
	peers = slices.DeleteFunc(slices.Clone(peers), func(name string) bool {
		return name == machine || spec.GroupOf(name).Core() && !slices.Contains(last.Machines, name)
	})
	revisions := map[spec.Group]string{}
	for _, name := range peers {
		published, err := store.ReadJSON[spec.Node](ctx, w.Store, spec.GroupOf(name).SpecKey())
		if err != nil {
			return err
		}
		revisions[published.Group] = published.Revision
	}
	core := spec.GroupOf(machine).Core()
	err = w.Wait(ctx, func(reports Reports) (findings []Finding) {
		if core && reports[machine].Status == nil {
			return nil
		}
		for _, name := range peers {
			parts := []spec.PartName{spec.AgentPart, spec.EtcdPart, spec.ControlPlanePart, spec.LANPart}
			if !spec.GroupOf(name).Core() {
				parts = nil
			}
			findings = append(findings, reports.check(name, revisions[spec.GroupOf(name)], parts...)...)
		}
		return findings
	})
	if err != nil || core {
		return err
	}
	return w.Retire(ctx, machine)
}
