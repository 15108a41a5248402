package health

import (
	"context"
	"slices"

	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

// Replicated returns once two members of etcd other than a machine's are healthy, so that its copy of the data may go.
// Unlike Clear, it makes no exception for a machine that is down, whose disk may be the last that has the data.
func (w Waiter) Replicated(ctx context.Context, machine string) error {
	last, err := LastReady(ctx, w.Store)
	if err != nil || last == nil {
		return err
	}
	published, err := store.ReadJSON[spec.Node](ctx, w.Store, spec.GroupOf(machine).SpecKey())
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(published.Etcd.Members, func(m spec.Member) bool { return m.Name == machine })
	return w.Wait(ctx, func(reports Reports) (findings []Finding) {
		healthy := 0
		for _, m := range others {
			found := reports.check(m.Name, published.Revision, spec.EtcdPart)
			if findings = append(findings, found...); found == nil {
				healthy++
			}
		}
		if healthy >= 2 {
			return nil
		}
		return append(findings, waiting(machine, "kept until two other members of etcd are healthy, since its data goes with it"))
	})
}
