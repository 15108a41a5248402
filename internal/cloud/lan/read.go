package lan

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

// Copies is the store as a whole.
type Copies struct {
	// All has the same order on every machine.
	All   []*Copy
	Trust ed25519.PublicKey
}

func (s *Copies) holders(key string) []*Copy {
	return slices.DeleteFunc(slices.Clone(s.All), func(c *Copy) bool { return !Holds(spec.GroupOf(c.Name), key) })
}

// Answering returns the copies that hold a key and are up, or all that hold it if none is.
func (s *Copies) Answering(key string) []*Copy {
	if up := slices.DeleteFunc(s.holders(key), func(c *Copy) bool { return !c.Up() }); len(up) > 0 {
		return up
	}
	return s.holders(key)
}

// Each calls f on some copies at once, and succeeds if it does on any.
func Each(copies []*Copy, f func(*Copy) error) error {
	errs := make([]error, len(copies))
	var calls sync.WaitGroup
	for i, c := range copies {
		calls.Go(func() { errs[i] = f(c) })
	}
	if calls.Wait(); slices.Contains(errs, nil) {
		return nil
	}
	if slices.ContainsFunc(errs, func(err error) bool { return !errors.Is(err, ErrSilent) }) {
		return errors.Join(errs...)
	}
	return fmt.Errorf("%w, so the cluster's state is not known:\n%w", store.ErrUnreachable, errors.Join(errs...))
}

// Held is an object in a copy.
type Held struct {
	Entry
	Copy *Copy
}

// Find returns, by key, where the objects of a key or below a prefix are held, the newest first.
func (s *Copies) Find(ctx context.Context, key string) (map[string][]Held, error) {
	found := map[string][]Held{}
	var mu sync.Mutex
	err := Each(s.Answering(key), func(c *Copy) error {
		entries, err := c.List(ctx, key)
		mu.Lock()
		defer mu.Unlock()
		for _, e := range entries {
			if strings.HasPrefix(e.Key, key) && Holds(spec.GroupOf(c.Name), e.Key) {
				found[e.Key] = append(found[e.Key], Held{e, c})
			}
		}
		return err
	})
	for key, held := range found {
		slices.SortStableFunc(held, func(a, b Held) int {
			if isStatus(key) && (a.Age-b.Age).Abs() > spec.CoreHeartbeat {
				return cmp.Compare(a.Age, b.Age) // its writer's clock may have been set back
			}
			return cmp.Compare(b.Stamp, a.Stamp)
		})
	}
	return found, err
}

// Open returns the newest of an object's versions that is genuine, as it is stored.
func (s *Copies) Open(ctx context.Context, versions []Held) (Entry, io.ReadCloser, error) {
	var err error
	for i, held := range versions {
		if i > 0 && held.Stamp != versions[i-1].Stamp && !errors.Is(err, errForged) {
			break
		}
		var body io.ReadCloser
		if body, err = s.open(ctx, held); err == nil {
			return held.Entry, body, nil
		}
	}
	return Entry{}, nil, err
}

func (s *Copies) open(ctx context.Context, held Held) (io.ReadCloser, error) {
	if held.Size == 0 {
		return io.NopCloser(strings.NewReader("")), nil
	}
	body, err := held.Copy.open(ctx, held.Entry)
	if err != nil || !needsSeal(held.Key) {
		return body, err
	}
	sealed, err := io.ReadAll(body)
	if err := errors.Join(err, body.Close()); err != nil {
		return nil, err
	}
	if _, err := Unseal(s.Trust, held.Entry, sealed); err != nil {
		return nil, fmt.Errorf("%s on %s: %w", held.Key, held.Copy.Name, err)
	}
	return io.NopCloser(bytes.NewReader(sealed)), nil
}

// Get implements store.Store.
func (s *Copies) Get(ctx context.Context, key string) (io.ReadCloser, error) {
	found, err := s.Find(ctx, key)
	if err != nil {
		return nil, err
	}
	if len(found[key]) > 0 {
		e, body, err := s.Open(ctx, found[key])
		if err == nil && e.Size > 0 && needsSeal(key) {
			_, err = io.CopyN(io.Discard, body, sealSize)
		}
		if err != nil || e.Size > 0 {
			return body, err
		}
	}
	return nil, fmt.Errorf("%s: %w", key, fs.ErrNotExist)
}

// List implements store.Store. A status is dated by this machine's clock, whatever those of the others say.
func (s *Copies) List(ctx context.Context, prefix string) ([]store.Object, error) {
	found, err := s.Find(ctx, prefix)
	var objects []store.Object
	for _, key := range slices.Sorted(maps.Keys(found)) {
		newest := found[key][0]
		o := store.Object{Key: key, Modified: time.UnixMilli(newest.Stamp), Version: fmt.Sprint(newest.Stamp, "-", newest.Size)}
		if isStatus(key) {
			o.Modified = time.Now().Add(-newest.Age)
		}
		if newest.Size > 0 {
			objects = append(objects, o)
		}
	}
	return objects, err
}

// Interval implements store.Store.
func (*Copies) Interval() time.Duration { return time.Second }
