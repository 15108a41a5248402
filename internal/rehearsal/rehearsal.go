// Package rehearsal runs a cloud's stack file with the real engine against an emulator,
// in a network namespace that has no way out.
package rehearsal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/kit"
	"github.com/slipway/slipway/internal/workspace"
)

// Clouds holds those that can be rehearsed, by the value of slipway:cloud.
var Clouds = map[string]*Cloud{"aws": AWS, "oci": OCI, "xen": Xen}

// Cloud says how one cloud is rehearsed.
type Cloud struct {
	// Tools are the kit's that it needs.
	Tools []string
	// Variables are the prefixes of the environment variables that could lead to the real cloud.
	Variables []string
	// Package is that of its provider. Of the provider's settings only Kept are passed on, since the rest may
	// name credentials, accounts or endpoints.
	Package string
	Kept    []string
	// Emulate starts the emulator, holding what the stack file names as existing.
	Emulate func(ctx context.Context, k *kit.Kit, stackFile []byte, log io.Writer) (Emulator, error)
}

// Emulator stands in for a cloud's API.
type Emulator interface {
	// Environment leads the cloud's provider to the emulator.
	Environment() []string
	Stop()
}

// Rehearsal is a new stack with an emulator of its own.
type Rehearsal struct {
	*workspace.Workspace
	Emulator
	// Log is the path of the emulator's log.
	Log string
}

// Start forgets any earlier rehearsal of the stack and begins another. Stop ends it.
func (c *Cloud) Start(ctx context.Context, stack string, file *workspace.StackFile) (*Rehearsal, error) {
	k, kitErr := kit.Open(os.Stderr)
	file, text, err := file.Offline(func(key string) bool {
		name, providers := strings.CutPrefix(key, c.Package+":")
		return providers && !slices.Contains(c.Kept, name)
	})
	if err := errors.Join(err, kitErr, workspace.Rehearsals.Discard(stack)); err != nil {
		return nil, err
	}
	r := &Rehearsal{Log: filepath.Join(workspace.Dir, workspace.Rehearsals.Name, stack+".log")}
	if r.Workspace, err = workspace.Rehearsals.Open(ctx, stack, file); err != nil {
		return nil, err
	}
	log, err := os.Create(r.Log)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }() // an emulator that writes later is a process, with its own copy
	if r.Emulator, err = c.Emulate(ctx, k, text, log); err != nil {
		return nil, fmt.Errorf("%w; its log is %s", err, r.Log)
	}
	r.Env = r.Environment()
	return r, nil
}

// Perform makes the stack, and returns what pulumi stack export prints.
func (r *Rehearsal) Perform(ctx context.Context) (state json.RawMessage, err error) {
	if err = r.Run(ctx, "up", "--yes", "--skip-preview", "--suppress-outputs"); err == nil {
		err = r.Read(ctx, &state, "stack", "export", "--show-secrets")
	}
	return state, err
}
