//go:build e2e

package bench_test

import (
	"fmt"
	"testing"

	"github.com/slipway/slipway/internal/release"
	"github.com/slipway/slipway/test/harness"
)

type slipway struct{ *harness.Stack }

func newSlipway(t testing.TB) slipway { return slipway{harness.NewStack(t, "bench")} }

func (s slipway) cluster() harness.Cluster { return s.Cluster }

func (s slipway) create(t testing.TB, v release.Versions, workers int) func() {
	s.Set(t, "nodePools", fmt.Sprintf("{general: {count: %d}}", workers))
	return s.upgrade(t, v)
}

// upgrade leaves it to make preview to compile the program and to hand the stack file to Pulumi.
func (s slipway) upgrade(t testing.TB, v release.Versions) func() {
	harness.Must(s.Set(t, "kubernetes", fmt.Sprintf("{version: %s}", v.Kubernetes)).Make("preview"))(t)
	return func() {
		s.Pulumi(t, "up", "--yes", "--skip-preview")
		write(t, s.Kubeconfig, s.Pulumi(t, "stack", "output", "kubeconfig", "--show-secrets"))
	}
}
