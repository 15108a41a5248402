//go:build e2e

// Package oci_test runs OCI stacks with the real engine and provider against the emulator, with no way out.
// The build tag slow boots a cluster from the real user data.
package oci_test

import (
	"context"
	"slices"
	"testing"

	"github.com/slipway/slipway/internal/cloud/oci/emulator"
	"github.com/slipway/slipway/internal/rehearsal"
	"github.com/slipway/slipway/test/rehearsed"
)

// prepare is set by the build tag slow, and runs while there is still a network.
var prepare = func(context.Context) error { return nil }

func TestMain(m *testing.M) { rehearsed.Main(m, rehearsal.OCI, prepare) }

var (
	up        = []string{"up", "--yes", "--skip-preview", "--suppress-outputs"}
	destroy   = []string{"destroy", "--yes", "--skip-preview", "--suppress-outputs"}
	unchanged = []string{"preview", "--refresh", "--expect-no-changes", "--suppress-outputs"}
)

// stack is a rehearsal with its tenancy.
type stack struct {
	rehearsed.Driver
	*emulator.Server
	proxy  *emulator.Proxy
	region string
}

func start(t *testing.T, name, example, changes string) stack {
	t.Helper()
	s, config := rehearsed.Start(t, rehearsal.OCI, name, example, changes)
	proxy := s.Emulator.(*emulator.Proxy)
	return stack{s, proxy.Handler.(*emulator.Server), proxy, config["oci:region"].(string)}
}

// holdsOnly fails the test unless just these resources exist.
func (s stack) holdsOnly(t *testing.T, want []string) {
	t.Helper()
	if got := s.Existing(); !slices.Equal(got, want) {
		t.Fatalf("the tenancy holds %v, want %v", got, want)
	}
}
