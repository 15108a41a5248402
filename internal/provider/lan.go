package provider

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/slipway/slipway/internal/cloud/lan"
	"github.com/slipway/slipway/internal/cloud/lan/remote"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/workspace"
)

// recorded returns one of the outputs that the state has for the resource.
func (c call) recorded(output string) string { return c.state.GetFields()[output].GetStringValue() }

var lanStore = kind[resource.LANStore]{
	// New machines get the store, and etcd's data, only from machines that stay.
	check: func(_ context.Context, _ call, old *resource.LANStore, in resource.LANStore) error {
		if old == nil {
			return nil
		}
		for _, m := range in.Core {
			group := spec.GroupOf(m.Name)
			inGroup := func(other spec.Member) bool { return spec.GroupOf(other.Name) == group }
			stays := func(other spec.Member) bool { return inGroup(other) && spec.Listed(in.Core, other.Name) }
			if slices.ContainsFunc(old.Core, inGroup) && !slices.ContainsFunc(old.Core, stays) {
				return fmt.Errorf("slipway:ssh.machines keeps none of the %s machines, and the new ones would have nobody to take the cluster over from; "+
					"add them in one update, and remove the old ones in the next", group)
			}
		}
		return nil
	},
	apply: func(ctx context.Context, c call, old *resource.LANStore, in resource.LANStore) (outputs, error) {
		o, err := remote.Open(c.credentials)
		if err != nil {
			return nil, err
		}
		if Rehearsing() {
			dir, err := filepath.Abs(filepath.Join(workspace.Dir, ".stores", path.Base(o.StoreURL())))
			return outputs{"url": "file://" + dir}, errors.Join(err, os.MkdirAll(dir, 0o700))
		}
		pinned := ""
		if old == nil {
			o.Begin()
		} else if old.Bastion == in.Bastion {
			pinned = c.recorded("bastionKey")
		}
		key, err := o.Check(ctx, pinned)
		return outputs{"url": o.StoreURL(), "bastionKey": key}, err
	},
	sound: func(ctx context.Context, c call, _ resource.LANStore) (bool, error) {
		o, err := remote.Open(c.credentials)
		if err != nil || Rehearsing() {
			return true, err
		}
		key, err := o.Check(ctx, c.recorded("bastionKey"))
		return key == c.recorded("bastionKey"), err
	},
	remove: func(_ context.Context, c call, _ resource.LANStore) error {
		if dir, rehearsed := strings.CutPrefix(c.recorded("url"), "file://"); rehearsed {
			return os.RemoveAll(dir)
		}
		return nil
	},
}

// builtAgents holds a function per architecture, which builds the agent once for all new machines.
var builtAgents sync.Map

func (c call) known(in resource.LANMachine) remote.Known {
	return remote.Known{LANMachine: in, HostKey: c.recorded("hostKey"), ID: c.recorded("machineId")}
}

var lanMachine = kind[resource.LANMachine]{
	changing: true,
	apply: func(ctx context.Context, c call, old *resource.LANMachine, in resource.LANMachine) (outputs, error) {
		o, err := remote.Open(c.credentials)
		if err != nil || Rehearsing() {
			return outputs{"machineId": in.Name + "." + in.Instance}, err
		}
		m := c.known(in)
		if old != nil && old.Instance != in.Instance {
			m.HostKey = ""
		} else if old != nil && old.Address == in.Address {
			m = o.Locate(ctx, m)
		}
		build, _ := builtAgents.LoadOrStore(in.Architecture, sync.OnceValues(func() ([]byte, error) {
			binary, _, err := BuildAgent(ctx, ".", in.Architecture)
			return binary, err
		}))
		m, err = o.Attach(ctx, m, build.(func() ([]byte, error)), c.progress)
		return outputs{"machineId": m.ID, "hostKey": m.HostKey}, err
	},
	sound: func(ctx context.Context, c call, in resource.LANMachine) (bool, error) {
		o, err := remote.Open(c.credentials)
		if err != nil || Rehearsing() {
			return true, err
		}
		attached, err := o.Attached(ctx, o.Locate(ctx, c.known(in)))
		// It may be restarting. If it is dead, the wait says so, and it must not stand in the way of its own repair.
		if errors.Is(err, lan.ErrSilent) {
			c.warn(err.Error())
			return true, nil
		}
		return attached, err
	},
	remove: func(ctx context.Context, c call, in resource.LANMachine) error {
		o, err := remote.Open(c.credentials)
		if err != nil || Rehearsing() {
			return err
		}
		warning, err := o.Detach(ctx, c.known(in))
		if warning != "" {
			c.warn(warning)
		}
		return err
	},
}
