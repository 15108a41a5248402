package oci

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/spec"
)

// DiscardVolumes is what a pool does with a member's volumes when its wait for a drain runs out.
const DiscardVolumes = "DELETE_ALWAYS"

// pause is the time between two looks at something that is changing, and poolPatience is how long a pool may change.
var pause, poolPatience = 5 * time.Second, 30 * time.Minute

// Member is an instance of a pool.
type Member struct {
	ID, InstanceConfigurationID, State string
	TimeCreated                        time.Time

	pool string
}

// Name returns that of the member's node.
func (m Member) Name(group spec.Group) string { return machineOf(m.ID, group, "").Name }

// is compares with a state, which OCI writes as TerminationAwait in one place and TERMINATION_AWAIT in another.
func (m Member) is(statePrefix string) bool {
	return strings.HasPrefix(strings.ToLower(strings.ReplaceAll(m.State, "_", "")), statePrefix)
}

func (c client) members(ctx context.Context, pool string) ([]Member, error) {
	members, err := list[Member](ctx, c, c.core("instancePools/"+pool+"/instances"))
	for i := range members {
		members[i].pool = pool
	}
	return members, err
}

// held returns the pool of each instance that is kept from ending until it is drained.
func (c client) held(ctx context.Context) (map[string]string, error) {
	pools, err := list[item](ctx, c, c.core("instancePools"))
	if err != nil {
		return nil, err
	}
	held := map[string]string{}
	for _, pool := range pools {
		if pool.gone() || pool.FreeformTags[ClusterTag] != c.Name {
			continue
		}
		members, err := c.members(ctx, pool.ID)
		if err != nil {
			return nil, err
		}
		for _, m := range members {
			if m.is("terminationawait") {
				held[m.ID] = pool.ID
			}
		}
	}
	return held, nil
}

// Members returns those of the pools that are not on their way out, the newest first.
func (o *Operator) Members(ctx context.Context, pools ...string) (all []Member, err error) {
	for _, pool := range pools {
		members, err := o.members(ctx, pool)
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(members, func(m Member) bool { return m.is("terminat") })...)
	}
	slices.SortFunc(all, func(a, b Member) int { return b.TimeCreated.Compare(a.TimeCreated) })
	return all, nil
}

// Replace ends a member, and returns once its pool has started another.
func (o *Operator) Replace(ctx context.Context, old Member) error {
	address, detached := o.core("instancePools/"+old.pool), false
	for deadline := time.Now().Add(poolPatience); time.Now().Before(deadline); {
		var pool struct {
			LifecycleState string
			Size           int
		}
		if _, err := o.call(ctx, http.MethodGet, address, nil, &pool); err != nil {
			return err
		}
		members, err := o.Members(ctx, old.pool)
		there := slices.ContainsFunc(members, func(m Member) bool { return m.ID == old.ID })
		switch {
		case err != nil:
			return err
		case pool.LifecycleState != "RUNNING":
		case !there && len(members) >= pool.Size:
			return nil
		case there && !detached:
			_, err := o.call(ctx, http.MethodPost, address+"/actions/detachInstance", struct {
				InstanceID      string `json:"instanceId"`
				IsDecrementSize bool   `json:"isDecrementSize"`
				IsAutoTerminate bool   `json:"isAutoTerminate"`
			}{old.ID, false, true}, nil)
			if detached = err == nil; detached {
				continue
			} else if refusalOf(err).status != http.StatusConflict {
				return err
			}
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
	return fmt.Errorf("%s has not replaced %s in %s; its work requests say why", old.pool, old.ID, poolPatience)
}

// StopHolding has a pool end its members with no wait for a drain. It does nothing to a pool that is gone,
// or to one that is changing: that one still ends them when the wait runs out.
func (o *Operator) StopHolding(ctx context.Context, pool string) error {
	type tree = map[string]any
	_, err := o.call(ctx, http.MethodPut, o.core("instancePools/"+pool), tree{"lifecycleManagement": tree{"lifecycleActions": tree{"preTermination": tree{
		"isEnabled": false, "timeout": 0, "onTimeout": tree{"preserveBlockVolumeMode": DiscardVolumes, "preserveBootVolumeMode": DiscardVolumes},
	}}}}, nil)
	if status := refusalOf(err).status; status == http.StatusNotFound || status == http.StatusConflict {
		return nil
	}
	return err
}
