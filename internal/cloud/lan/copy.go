package lan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/slipway/slipway/internal/store"
)

// ErrSilent is wrapped by the error of a copy or a machine that gave no answer.
var ErrSilent = errors.New("does not answer")

// slowest is the rate, in bytes a second, below which a transfer is given up.
const slowest = 50_000

// Copy is the client of one core machine's copy.
type Copy struct {
	Name string
	// URL has no path.
	URL       string
	Transport *http.Transport
	// Patience is how long a small call may take.
	Patience time.Duration

	// down says that the last call got no answer. Such a copy is passed over until a probe gets one.
	down, probing atomic.Bool
}

// SetDown says whether the copy is to be passed over.
func (c *Copy) SetDown(down bool) { c.down.Store(down) }

// Up reports whether the copy is worth waiting for. If not, it is probed in the background.
func (c *Copy) Up() bool {
	if c.down.Load() && c.probing.CompareAndSwap(false, true) {
		go func() {
			defer c.probing.Store(false)
			if _, err := c.List(context.Background(), "probe"); err != nil {
				time.Sleep(c.Patience / 4)
			}
		}()
	}
	return !c.down.Load()
}

func (c *Copy) call(caller context.Context, method, verb, key, query string, body io.Reader, size int64) (io.ReadCloser, error) {
	ctx, cancel := context.WithTimeout(caller, c.Patience+time.Duration(size/slowest)*time.Second)
	if body != nil {
		body = io.NopCloser(body) // the caller's file stays open
	}
	request, err := http.NewRequestWithContext(ctx, method, c.URL+(&url.URL{Path: "/" + verb + "/" + key, RawQuery: query}).String(), body)
	if err != nil {
		cancel()
		return nil, err
	}
	response, err := c.Transport.RoundTrip(request)
	if err != nil {
		if cancel(); caller.Err() == nil {
			c.down.Store(true)
			c.Transport.CloseIdleConnections()
		}
		return nil, fmt.Errorf("%s %w: %s", c.Name, ErrSilent, err.Error())
	}
	c.down.Store(false)
	answer, err := store.Answer(response)
	if err != nil {
		cancel()
		return nil, fmt.Errorf("%s on %s: %w", key, c.Name, err)
	}
	return closer{answer, cancel}, nil
}

type closer struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (c closer) Close() error {
	defer c.cancel()
	return c.ReadCloser.Close()
}

// List returns the object of a key, or those below a prefix, with the marks of deletions.
func (c *Copy) List(ctx context.Context, key string) ([]Entry, error) {
	body, err := c.call(ctx, http.MethodGet, "list", key, "", nil, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New(err.Error()) // it says nothing of an object
	} else if err != nil {
		return nil, err
	}
	var entries []Entry
	data, err := io.ReadAll(body)
	if err := errors.Join(err, body.Close()); err != nil {
		return nil, err
	}
	return entries, json.Unmarshal(data, &entries)
}

func (c *Copy) open(ctx context.Context, e Entry) (io.ReadCloser, error) {
	return c.call(ctx, http.MethodGet, "object", e.Key, "", nil, e.Size)
}

// Write stores an object as it is given. Unless replace is set, it fails with fs.ErrExist if the copy has one.
func (c *Copy) Write(ctx context.Context, e Entry, body io.Reader, replace bool) error {
	method := http.MethodPost
	if replace {
		method = http.MethodPut
	}
	answer, err := c.call(ctx, method, "object", e.Key, fmt.Sprint("stamp=", e.Stamp), body, e.Size)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, answer)
	return errors.Join(err, answer.Close())
}
