//go:build e2e

// Package bench_test measures Slipway against kubeadm on the same local machines. make bench runs it.
package bench_test

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/slipway/slipway/internal/release"
	"github.com/slipway/slipway/test/harness"
)

// older is what the upgrades start from, and newer what they end at and what is created.
var older, newer = func() (release.Versions, release.Versions) {
	v := release.Defaults
	v.Kubernetes = "1.33.4"
	return v, release.Defaults
}()

func TestMain(m *testing.M) {
	if harness.Checkout == "" {
		for _, v := range []release.Versions{older, newer} {
			if err := publishImages(context.Background(), v); err != nil {
				log.Fatal(err)
			}
		}
	}
	harness.Main(m, older)
}

// result is where the figures go: in the checkout that make runs in, not the copy.
const result = "../../.slipway/bench.json"

func write(t testing.TB, path, text string) {
	t.Helper()
	harness.Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	harness.Check(t, os.WriteFile(path, []byte(text), 0o644))
}
