package provider

import (
	"context"
	"errors"
	"net/url"

	"golang.org/x/sync/errgroup"

	"github.com/slipway/slipway/internal/cloud/oci"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

func (c call) openOCI(storeURL string) (*oci.Operator, error) {
	u, err := url.Parse(storeURL)
	if err != nil {
		return nil, err
	}
	return oci.NewOperator(u, c.credentials)
}

var ociContents = kind[resource.OCIContents]{
	changing: true,
	apply: func(_ context.Context, _ call, _ *resource.OCIContents, in resource.OCIContents) (outputs, error) {
		return outputs{"url": in.Store}, nil
	},
	remove: func(ctx context.Context, c call, in resource.OCIContents) error {
		operator, err := c.openOCI(in.Store)
		if err != nil {
			return err
		}
		return operator.Empty(ctx)
	},
}

var ociMembers = kind[resource.OCIMembers]{
	apply: func(ctx context.Context, c call, _ *resource.OCIMembers, in resource.OCIMembers) (outputs, error) {
		operator, err := c.openOCI(in.Store)
		for done := false; err == nil && !done; {
			done, err = c.replaceMembers(ctx, operator, in)
		}
		return nil, err
	},
	sound: func(ctx context.Context, c call, in resource.OCIMembers) (bool, error) {
		operator, err := c.openOCI(in.Store)
		if err != nil {
			return false, err
		}
		_, outdated, err := sortMembers(ctx, operator, in)
		return len(outdated) == 0, err
	},
	// A removed pool has been drained by then, and a destroy must not wait for a cluster that may be down.
	remove: func(ctx context.Context, c call, in resource.OCIMembers) error {
		operator, err := c.openOCI(in.Store)
		if err != nil {
			return err
		}
		for _, pool := range in.Pools {
			err = errors.Join(err, operator.StopHolding(ctx, pool))
		}
		return err
	},
}

func sortMembers(ctx context.Context, operator *oci.Operator, in resource.OCIMembers) (current []string, outdated []oci.Member, err error) {
	members, err := operator.Members(ctx, in.Pools...)
	for _, m := range members {
		if m.InstanceConfigurationID == in.Configuration {
			current = append(current, m.Name(in.Group))
		} else {
			outdated = append(outdated, m)
		}
	}
	return current, outdated, err
}

// replaceMembers replaces one batch, once the control plane and the members replaced so far are healthy.
// The newest go first: after a roll that stopped, they are the ones that do not work.
func (c call) replaceMembers(ctx context.Context, operator *oci.Operator, in resource.OCIMembers) (done bool, err error) {
	peers, outdated, err := sortMembers(ctx, operator, in)
	if err != nil || len(outdated) == 0 {
		return true, err
	}
	controlPlane, err := store.ReadJSON[spec.Node](ctx, operator.Store(), spec.ControlPlaneGroup.SpecKey())
	if err != nil {
		return false, err
	}
	for _, m := range controlPlane.APIServers {
		peers = append(peers, m.Name)
	}
	var batch errgroup.Group
	for _, m := range outdated[:min(in.Unavailable, len(outdated))] {
		batch.Go(func() error {
			if !Rehearsing() {
				if err := c.waiter(operator.Store()).Clear(ctx, m.Name(in.Group), peers); err != nil {
					return err
				}
			}
			c.progress(m.Name(in.Group) + " is being replaced")
			return operator.Replace(ctx, m)
		})
	}
	return false, batch.Wait()
}
