package provider

import (
	"context"

	"github.com/slipway/slipway/internal/health"
	"github.com/slipway/slipway/internal/resource"
)

var serving = kind[resource.Serving]{
	apply: func(ctx context.Context, c call, old *resource.Serving, in resource.Serving) (outputs, error) {
		if Rehearsing() || old != nil && onlyUnprotects(old.Ready, in.Ready) {
			return nil, nil
		}
		s, err := c.open(ctx, in.Store)
		if err != nil {
			return nil, err
		}
		return nil, c.waiter(s).Serving(ctx, in)
	},
	// A machine that has just been repaired may still have its last report in the store, so the API is asked.
	sound: func(ctx context.Context, _ call, in resource.Serving) (bool, error) {
		return Rehearsing() || health.Answers(ctx, in) == nil, nil
	},
}
