//go:build e2e

// Package rehearsed drives rehearsals for the tests of clouds that have an emulator.
package rehearsed

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/internal/rehearsal"
	"github.com/slipway/slipway/internal/workspace"
	h "github.com/slipway/slipway/test/harness"
)

// Main is a TestMain. It calls prepare while there is a network, and runs the tests in the repository's root with no way out.
func Main(m *testing.M, cloud *rehearsal.Cloud, prepare func(context.Context) error, flags ...string) {
	if rehearsal.Isolated() {
		os.Exit(m.Run())
	}
	log.SetOutput(os.Stderr) // Pulumi's SDK has led it into a log of its own
	ctx := context.Background()
	if err := errors.Join(os.Chdir("../.."), rehearsal.Possible(ctx), prepare(ctx)); err != nil {
		log.Fatal(err)
	}
	again, err := cloud.Isolate(ctx)
	if err != nil {
		log.Fatal(err)
	}
	again.Args = append(again.Args, flags...)
	if err := again.Run(); err != nil {
		log.Fatal(err)
	}
}

type tree = map[string]any

// Merged returns a stack file with changes, which is YAML with no "slipway:" before its keys, laid over its config.
// A null removes a key, and a semicolon starts another layer.
func Merged(t *testing.T, path, changes string) (string, map[string]any) {
	t.Helper()
	text, err := os.ReadFile(path)
	var file tree
	h.Check(t, errors.Join(err, yaml.Unmarshal(text, &file)))
	config := file["config"].(tree)
	for layer := range strings.SplitSeq(changes, ";") {
		var changed tree
		h.Check(t, yaml.Unmarshal([]byte("{"+strings.Join(strings.Fields(layer), " ")+"}"), &changed))
		for key, value := range changed {
			if !strings.Contains(key, ":") {
				key = "slipway:" + key
			}
			overlay(config, key, value)
		}
	}
	text, err = yaml.Marshal(file)
	path = filepath.Join(t.TempDir(), "stack.yaml")
	h.Check(t, errors.Join(err, os.WriteFile(path, text, 0o600)))
	return path, config
}

func overlay(into tree, key string, value any) {
	old, wasTree := into[key].(tree)
	if branch, isTree := value.(tree); isTree && wasTree {
		for key, value := range branch {
			overlay(old, key, value)
		}
	} else if into[key] = value; value == nil {
		delete(into, key)
	}
}

// Driver is a rehearsal that a test drives.
type Driver struct{ *rehearsal.Rehearsal }

// Start begins the rehearsal of an example with changes, as Merged takes them, and returns it with its config.
func Start(t *testing.T, cloud *rehearsal.Cloud, name, example, changes string) (Driver, map[string]any) {
	t.Helper()
	path, config := Merged(t, "stacks/examples/"+example+".yaml", changes)
	r := h.Must(cloud.Start(context.Background(), name, h.Must(workspace.ReadStackFile(path))(t)))(t)
	t.Cleanup(func() {
		r.Stop()
		h.Check(t, workspace.Rehearsals.Discard(name))
	})
	return Driver{r}, config
}

// Try runs a Pulumi command with changes to the stack's first config, and returns what it printed.
func (s Driver) Try(t *testing.T, changes string, args ...string) (stdout, stderr string, err error) {
	t.Helper()
	path, _ := Merged(t, filepath.Join(workspace.Dir, workspace.Rehearsals.Name, "Pulumi."+s.Stack+".yaml"), changes)
	var out, errs strings.Builder
	cmd := s.Command(t.Context(), append(args, "--non-interactive", "--config-file", path)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = nil, &out, &errs
	err = cmd.Run()
	return out.String(), errs.String(), err
}

// Must is Try that must succeed.
func (s Driver) Must(t *testing.T, changes string, args ...string) string {
	t.Helper()
	stdout, stderr, err := s.Try(t, changes, args...)
	if err != nil {
		t.Fatalf("pulumi %s: %v\n%s%s", args, err, stdout[max(0, len(stdout)-6000):], stderr)
	}
	return stdout
}
