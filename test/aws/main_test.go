//go:build e2e

// Package aws_test runs AWS stacks with the real engine and provider against moto, with no way out.
// The build tag slow adds every config key to the table of changes, and boots a cluster from the real user data.
package aws_test

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/internal/cloud/aws/moto"
	"github.com/slipway/slipway/internal/rehearsal"
	"github.com/slipway/slipway/internal/workspace"
)

// thorough and prepare are set by the build tag slow. prepare runs while there is still a network.
var (
	thorough bool
	prepare  = func(context.Context) error { return nil }
)

func TestMain(m *testing.M) {
	if rehearsal.Isolated() {
		os.Exit(m.Run())
	}
	ctx := context.Background()
	if err := errors.Join(os.Chdir("../.."), rehearsal.Possible(ctx), prepare(ctx)); err != nil {
		log.Fatal(err)
	}
	again, err := rehearsal.AWS.Isolate(ctx)
	if err != nil {
		log.Fatal(err)
	}
	// A rehearsal mostly sleeps in the provider's waits.
	again.Args = append(again.Args, "-test.parallel=10")
	if err := again.Run(); err != nil {
		log.Fatal(err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type tree = map[string]any

// merged returns a stack file with changes, which is YAML with no "slipway:" before its keys, laid over its config.
// A null removes a key, and a semicolon starts another layer.
func merged(t *testing.T, path, changes string) (string, tree) {
	t.Helper()
	text, err := os.ReadFile(path)
	var file tree
	must(t, errors.Join(err, yaml.Unmarshal(text, &file)))
	config := file["config"].(tree)
	for layer := range strings.SplitSeq(changes, ";") {
		var changed tree
		must(t, yaml.Unmarshal([]byte("{"+strings.Join(strings.Fields(layer), " ")+"}"), &changed))
		for key, value := range changed {
			if !strings.Contains(key, ":") {
				key = "slipway:" + key
			}
			overlay(config, key, value)
		}
	}
	text, err = yaml.Marshal(file)
	path = filepath.Join(t.TempDir(), "stack.yaml")
	must(t, errors.Join(err, os.WriteFile(path, text, 0o600)))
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

// stack is a rehearsal that a test drives.
type stack struct {
	*rehearsal.Rehearsal
	account
}

func start(t *testing.T, name, example, changes string) stack {
	t.Helper()
	path, config := merged(t, "stacks/examples/"+example+".yaml", changes)
	file, err := workspace.ReadStackFile(path)
	must(t, err)
	r, err := rehearsal.AWS.Start(context.Background(), name, file)
	must(t, err)
	t.Cleanup(func() {
		r.Stop()
		must(t, workspace.Rehearsals.Discard(name))
	})
	return stack{r, account{t, r.Emulator.(*moto.Server).URL, config["aws:region"].(string)}}
}

// try runs a Pulumi command with changes to the stack's first config, and returns what it printed.
func (s stack) try(t *testing.T, changes string, args ...string) (stdout, stderr string, err error) {
	t.Helper()
	path, _ := merged(t, filepath.Join(workspace.Dir, workspace.Rehearsals.Name, "Pulumi."+s.Stack+".yaml"), changes)
	var out, errs strings.Builder
	cmd := s.Command(t.Context(), append(args, "--non-interactive", "--config-file", path)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = nil, &out, &errs
	err = cmd.Run()
	return out.String(), errs.String(), err
}

func (s stack) run(changes string, args ...string) string {
	s.t.Helper()
	stdout, stderr, err := s.try(s.t, changes, args...)
	if err != nil {
		s.t.Fatalf("pulumi %s: %v\n%s%s", args, err, stdout[max(0, len(stdout)-6000):], stderr)
	}
	return stdout
}

var (
	up      = []string{"up", "--yes", "--skip-preview", "--suppress-outputs"}
	destroy = []string{"destroy", "--yes", "--skip-preview", "--suppress-outputs"}
)
