package remote

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/slipway/slipway/internal/cloud/lan"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

// restartLimit is how long a read waits for a store that has answered before: its only machine may be restarting.
const restartLimit = 5 * time.Minute

// publisher is the operator's store. It keeps what it writes in memory, and hands it to each copy as soon as that answers,
// so an update can publish before there is a machine. What an update that is killed had only in memory, the next
// finds missing and publishes again.
type publisher struct {
	*lan.Copies
	signer ed25519.PrivateKey
	links  map[string]*link
	met    sync.Once
	// lost says that no copy answered at first, and answered that one has since.
	lost     bool
	answered atomic.Bool
	// empty says that the store is new and no machine holds it yet.
	empty atomic.Bool

	mu      sync.Mutex
	objects map[string]object
	// stamps holds the latest of every key.
	stamps map[string]int64
}

// object is one as it is stored.
type object struct {
	lan.Entry
	sealed []byte
}

// link is what one copy is known to have.
type link struct {
	sync.Mutex
	stamps map[string]int64
	// gone says that the machine is being wiped.
	gone bool
}

func newPublisher(copies []*lan.Copy, signer ed25519.PrivateKey) *publisher {
	p := &publisher{
		Copies: &lan.Copies{All: copies, Trust: public(signer)}, signer: signer,
		links: map[string]*link{}, objects: map[string]object{}, stamps: map[string]int64{},
	}
	for _, c := range copies {
		p.links[c.Name] = &link{stamps: map[string]int64{}}
	}
	return p
}

// Begin says that the store is new.
func (p *publisher) Begin() {
	p.met.Do(func() {
		p.empty.Store(true)
		for _, c := range p.All {
			c.SetDown(true)
		}
	})
}

// carried reports whether an object is read into memory, to outlive a machine that this update replaces and that may have the only copy.
func carried(key string) bool {
	return !slices.ContainsFunc([]string{spec.StatusPrefix, spec.SnapshotPrefix, spec.AgentPrefix}, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// meet learns, once, what the copies hold.
func (p *publisher) meet(ctx context.Context) {
	p.met.Do(func() {
		found, err := p.Find(ctx, "")
		p.lost = err != nil
		p.answered.Store(err == nil)
		var reads errgroup.Group
		reads.SetLimit(8)
		for key, versions := range found {
			p.stamps[key] = versions[0].Stamp
			for _, held := range versions {
				p.links[held.Copy.Name].stamps[key] = held.Stamp
			}
		}
		for key, versions := range found {
			if !carried(key) {
				continue
			}
			reads.Go(func() error {
				e, body, err := p.Open(ctx, versions)
				if err != nil {
					return err
				}
				sealed, err := io.ReadAll(body)
				if err = errors.Join(err, body.Close()); err == nil {
					p.mu.Lock()
					defer p.mu.Unlock()
					p.objects[key] = object{e, sealed}
				}
				return err
			})
		}
		_ = reads.Wait() // the copies still have it
	})
}

// deliver writes to the copies that answer what they lack. It fails only if some answered and all of those refused.
func (p *publisher) deliver(ctx context.Context, key string) error {
	if p.empty.Load() {
		return nil
	}
	err := lan.Each(p.Answering(key), func(c *lan.Copy) error { return p.deliverTo(ctx, c) })
	if errors.Is(err, store.ErrUnreachable) {
		return nil
	}
	return err
}

func (p *publisher) deliverTo(ctx context.Context, c *lan.Copy) error {
	l := p.links[c.Name]
	l.Lock()
	defer l.Unlock()
	p.mu.Lock()
	// In the order of their writing, so that a spec never precedes what it names.
	objects := slices.SortedFunc(maps.Values(p.objects), func(a, b object) int { return int(a.Stamp - b.Stamp) })
	p.mu.Unlock()
	for _, o := range objects {
		if !l.gone && l.stamps[o.Key] < o.Stamp && lan.Holds(spec.GroupOf(c.Name), o.Key) {
			if err := c.Write(ctx, o.Entry, bytes.NewReader(o.sealed), true); err != nil {
				return err
			}
			l.stamps[o.Key] = o.Stamp
		}
	}
	return nil
}

// Put implements store.Store. The stamp is later than the last one, whatever the clock of whoever wrote that.
func (p *publisher) Put(ctx context.Context, key string, body io.ReadSeeker) error {
	content, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	p.meet(ctx)
	p.mu.Lock()
	stamp := max(time.Now().UnixMilli(), p.stamps[key]+1)
	sealed := lan.Seal(p.signer, key, stamp, content)
	p.objects[key], p.stamps[key] = object{lan.Entry{Key: key, Stamp: stamp, Size: int64(len(sealed))}, sealed}, stamp
	p.mu.Unlock()
	return p.deliver(ctx, key)
}

// Delete implements store.Store.
func (p *publisher) Delete(ctx context.Context, key string) error {
	return p.Put(ctx, key, bytes.NewReader(nil))
}

// read runs f on the copies, once they have what is in memory.
func read[T any](ctx context.Context, p *publisher, copies func(*lan.Copies) (T, error)) (T, error) {
	p.meet(ctx)
	for start := time.Now(); ; time.Sleep(p.Interval()) {
		_ = p.deliver(ctx, "") // the writer has been told
		value, err := copies(p.Copies)
		if !errors.Is(err, store.ErrUnreachable) {
			p.answered.Store(true)
			return value, err
		} else if !p.answered.Load() || ctx.Err() != nil || time.Since(start) > restartLimit {
			return value, err
		}
	}
}

// Get implements store.Store.
func (p *publisher) Get(ctx context.Context, key string) (io.ReadCloser, error) {
	if p.empty.Load() {
		return nil, fs.ErrNotExist
	}
	return read(ctx, p, func(c *lan.Copies) (io.ReadCloser, error) { return c.Get(ctx, key) })
}

// List implements store.Store.
func (p *publisher) List(ctx context.Context, prefix string) ([]store.Object, error) {
	if p.empty.Load() {
		return nil, nil
	}
	return read(ctx, p, func(c *lan.Copies) ([]store.Object, error) { return c.List(ctx, prefix) })
}
