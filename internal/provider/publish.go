package provider

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

// document is a kind of resource that is one JSON object in the store, put back if it goes or differs.
func document[T any](describe func(T) (url, key string, content any, result outputs)) kind[T] {
	return kind[T]{
		changing: true,
		apply: func(ctx context.Context, c call, _ *T, in T) (outputs, error) {
			url, key, content, result := describe(in)
			s, err := c.open(ctx, url)
			if err != nil {
				return nil, err
			}
			return result, s.Put(ctx, key, store.JSON(content))
		},
		sound: func(ctx context.Context, c call, in T) (bool, error) {
			url, key, content, _ := describe(in)
			s, err := c.open(ctx, url)
			if err != nil {
				return false, err
			}
			stored, err := store.Read(ctx, s, key)
			if errors.Is(err, fs.ErrNotExist) || errors.Is(err, store.ErrUnreachable) {
				return false, nil
			}
			wanted, _ := io.ReadAll(store.JSON(content)) // from memory
			return bytes.Equal(stored, wanted), err
		},
		remove: func(ctx context.Context, c call, in T) error {
			url, key, _, _ := describe(in)
			s, err := c.open(ctx, url)
			if err != nil {
				return err
			}
			return s.Delete(ctx, key)
		},
	}
}

var nodeSpec = func() kind[resource.Spec] {
	k := document(func(in resource.Spec) (string, string, any, outputs) {
		in.Spec.Keys = in.Keys
		in.Spec.Seal()
		return in.Store, in.Spec.Group.SpecKey(), in.Spec, outputs{"revision": in.Spec.Revision}
	})
	k.check = func(_ context.Context, c call, old *resource.Spec, in resource.Spec) error {
		n := in.Spec
		members := n.APIServers
		if n.RunsEtcd() {
			members = n.Etcd.Members
		}
		if old != nil && n.Group.Core() && len(members) == 1 && !reflect.DeepEqual(*old, in) {
			c.warnAlone(members[0].Name)
		}
		return nil
	}
	return k
}()

var endpoint = document(func(in resource.Endpoint) (string, string, any, outputs) {
	return in.Store, spec.EndpointKey, spec.Endpoint{Host: in.Host}, nil
})

// has takes a store whose machines are all gone for empty: what is published again reaches those that replace them.
func has(ctx context.Context, s store.Store, key string) (bool, error) {
	objects, err := s.List(ctx, key[:strings.LastIndex(key, "/")+1])
	if errors.Is(err, store.ErrUnreachable) {
		return false, nil
	}
	return slices.ContainsFunc(objects, func(o store.Object) bool { return o.Key == key }), err
}

var agent = kind[resource.Agent]{
	apply: func(ctx context.Context, c call, _ *resource.Agent, in resource.Agent) (outputs, error) {
		s, err := c.open(ctx, in.Store)
		if err != nil {
			return nil, err
		}
		binary, digest, err := BuildAgent(ctx, ".", in.Architecture)
		if err != nil {
			return nil, err
		} else if digest != in.Digest {
			return nil, errors.New("the agent's source changed during the update; run it again")
		}
		return nil, s.Put(ctx, spec.AgentKey(in.Architecture), bytes.NewReader(binary))
	},
	sound: func(ctx context.Context, c call, in resource.Agent) (bool, error) {
		s, err := c.open(ctx, in.Store)
		if err != nil {
			return false, err
		}
		return has(ctx, s, spec.AgentKey(in.Architecture))
	},
}

var snapshot = kind[resource.Snapshot]{
	apply: func(ctx context.Context, c call, _ *resource.Snapshot, in resource.Snapshot) (outputs, error) {
		own, err := c.open(ctx, in.Store)
		if err != nil {
			return nil, err
		}
		name := spec.SnapshotName(in.From)
		if restored, err := has(ctx, own, spec.FoundingPrefix+spec.RestoreEpoch(name)); err != nil || restored {
			c.warn(name + " has been restored before, and a snapshot is restored only once")
			return nil, err
		}
		source, key := own, spec.SnapshotPrefix+name
		if in.From != name {
			if source, err = c.open(ctx, strings.Replace(in.From, "/"+key, "", 1)); err != nil {
				return nil, err
			}
		}
		if found, err := has(ctx, source, key); err != nil {
			return nil, err
		} else if !found {
			return nil, fmt.Errorf("slipway:etcd.restoreFrom is %s: there is no such snapshot; make status lists them", in.From)
		}
		keys, err := source.List(ctx, spec.BackupKeyPrefix)
		for _, o := range append(keys, store.Object{Key: key}) {
			if err == nil && in.From != name {
				err = copyObject(ctx, source, own, o.Key)
			}
		}
		return nil, err
	},
	sound: func(ctx context.Context, c call, in resource.Snapshot) (bool, error) {
		s, err := c.open(ctx, in.Store)
		if err != nil {
			return false, err
		}
		name := spec.SnapshotName(in.From)
		if restored, err := has(ctx, s, spec.FoundingPrefix+spec.RestoreEpoch(name)); err != nil || restored {
			return restored, err
		}
		return has(ctx, s, spec.SnapshotPrefix+name)
	},
}

func copyObject(ctx context.Context, from, to store.Store, key string) error {
	temp, err := os.CreateTemp("", "slipway-")
	if err != nil {
		return err
	}
	defer func() { _, _ = temp.Close(), os.Remove(temp.Name()) }()
	if err := store.Download(ctx, from, key, temp); err != nil {
		return err
	}
	if _, err := temp.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return to.Put(ctx, key, temp)
}
