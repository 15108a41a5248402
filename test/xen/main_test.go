//go:build e2e

// Package xen_test runs Xen stacks with the real engine against the plugin's stand-in, and DNS updates against BIND,
// with no way out. The build tag slow boots a cluster from the VMs' real configs.
package xen_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/kit"
	"github.com/slipway/slipway/internal/rehearsal"
	"github.com/slipway/slipway/internal/standin/xen"
	"github.com/slipway/slipway/internal/workspace"
	h "github.com/slipway/slipway/test/harness"
	"github.com/slipway/slipway/test/mock"
	"github.com/slipway/slipway/test/rehearsed"
)

const example = "stacks/examples/xen.yaml"

// prepare is set by the build tag slow, and runs while there is still a network.
var prepare = func(context.Context) error { return nil }

func TestMain(m *testing.M) {
	rehearsed.Main(m, rehearsal.Xen, func(ctx context.Context) error {
		k, err := kit.Open(os.Stderr)
		if err == nil {
			_, err = k.MachineImage(ctx, serverPackages...)
		}
		return errors.Join(err, prepare(ctx))
	})
}

// stack is a rehearsal of the example that a test drives.
type stack struct {
	*rehearsal.Rehearsal
	pool *xen.Pool
	// config holds the changes that have been applied.
	config map[string]string
	// events is the pool's log.
	events strings.Builder
}

func start(t *testing.T, name, changes string) *stack {
	t.Helper()
	r := h.Must(rehearsal.Xen.Start(context.Background(), name, h.Must(workspace.ReadStackFile(example))(t)))(t)
	t.Cleanup(func() {
		r.Stop()
		h.Check(t, workspace.Rehearsals.Discard(name))
	})
	s := &stack{Rehearsal: r, pool: r.Emulator.(*xen.Server).Pool, config: mock.Config(t, h.Must(os.ReadFile(example))(t), changes)}
	s.pool.Log = &s.events
	return s
}

// try runs a Pulumi command with top-level keys of the config replaced, and keeps those if it is an update that succeeds.
// It returns what Pulumi printed, and what happened to VMs with the cluster's name left out.
func (s *stack) try(t *testing.T, changes string, args ...string) (printed, events string, err error) {
	t.Helper()
	config := mock.Config(t, h.Must(json.Marshal(map[string]any{"config": s.config}))(t), changes)
	own := h.Must(os.ReadFile(filepath.Join(workspace.Dir, workspace.Rehearsals.Name, "Pulumi."+s.Stack+".yaml")))(t)
	var salt string
	for line := range strings.Lines(string(own)) {
		if strings.HasPrefix(line, "encryptionsalt:") {
			salt = line
		}
	}
	path := filepath.Join(t.TempDir(), "stack.yaml")
	h.Check(t, os.WriteFile(path, append([]byte(salt+"config: "), h.Must(json.Marshal(config))(t)...), 0o600))

	var out strings.Builder
	cmd := s.Command(t.Context(), append(args, "--non-interactive", "--suppress-outputs", "--config-file", path)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = nil, &out, &out
	s.events.Reset()
	if err = cmd.Run(); err == nil && args[0] == "up" {
		s.config = config
	}
	events = strings.NewReplacer(s.Stack+"-", "", "\n", ", ").Replace(strings.TrimSpace(s.events.String()))
	return out.String()[max(0, out.Len()-12000):], events, err
}

// run is try that must succeed. It returns the events.
func (s *stack) run(t *testing.T, changes string, args ...string) string {
	t.Helper()
	printed, events, err := s.try(t, changes, args...)
	if err != nil {
		t.Fatalf("pulumi %s: %v\n%s", args, err, printed)
	}
	return events
}

var (
	up      = []string{"up", "--yes", "--skip-preview"}
	destroy = []string{"destroy", "--yes", "--skip-preview"}
)
