// Package kit installs what a local cluster needs, from Go modules, Debian and conda-forge:
// the tools on the host, the machines' root directory, and a mirror of the upstream releases.
// Everything is pinned and kept in a cache outside the checkout. Once cached, nothing needs a network.
package kit

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/slipway/slipway/internal/release"
)

// Kit is one cache directory. Goroutines and processes may share it.
type Kit struct {
	dir      string
	progress *log.Logger
	mutexes  sync.Map // lock name to *sync.Mutex
}

// Open returns the kit in SLIPWAY_CACHE, or else in the user's cache directory.
// Slow steps write a line to progress when they start and when they end.
func Open(progress io.Writer) (*Kit, error) {
	dir := os.Getenv("SLIPWAY_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("no directory for the kit: %w; set SLIPWAY_CACHE", err)
		}
		dir = filepath.Join(base, "slipway")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if progress == nil {
		progress = io.Discard
	}
	return &Kit{dir: dir, progress: log.New(progress, "kit: ", 0)}, nil
}

// Dir returns the cache directory.
func (k *Kit) Dir() string { return k.dir }

// Prepare installs all that a local stack needs, with downloads running beside the Go builds.
func (k *Kit) Prepare(ctx context.Context, v release.Versions) error {
	if err := checkVersions(v); err != nil {
		return err
	}
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() error {
		if err := k.HostPackages(ctx); err != nil {
			return err
		}
		_, err := k.MachineImage(ctx)
		return err
	})
	g.Go(func() error {
		_, err := k.Mirror(ctx, v)
		return err
	})
	for _, name := range []string{"pulumi", "pulumi-language-go", "terraform-provider-tls", "kubectl"} {
		g.Go(func() error {
			_, err := k.Tool(ctx, name)
			return err
		})
	}
	return g.Wait()
}
