//go:build e2e

// Package aws_test runs AWS stacks with the real engine and provider against moto, with no way out.
// The build tag slow adds every config key to the table of changes, and boots a cluster from the real user data.
package aws_test

import (
	"context"
	"testing"

	"github.com/slipway/slipway/internal/cloud/aws/moto"
	"github.com/slipway/slipway/internal/rehearsal"
	"github.com/slipway/slipway/test/rehearsed"
)

// thorough and prepare are set by the build tag slow. prepare runs while there is still a network.
var (
	thorough bool
	prepare  = func(context.Context) error { return nil }
)

// A rehearsal mostly sleeps in the provider's waits.
func TestMain(m *testing.M) { rehearsed.Main(m, rehearsal.AWS, prepare, "-test.parallel=10") }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stack is a rehearsal with its account.
type stack struct {
	rehearsed.Driver
	account
}

func start(t *testing.T, name, example, changes string) stack {
	t.Helper()
	s, config := rehearsed.Start(t, rehearsal.AWS, name, example, changes)
	return stack{s, account{t, s.Emulator.(*moto.Server).URL, config["aws:region"].(string)}}
}

func (s stack) run(changes string, args ...string) string {
	s.t.Helper()
	return s.Must(s.t, changes, args...)
}

var (
	up      = []string{"up", "--yes", "--skip-preview", "--suppress-outputs"}
	destroy = []string{"destroy", "--yes", "--skip-preview", "--suppress-outputs"}
)
