//go:build e2e

// Package harness runs real clusters for tests, through make, as a user would.
package harness

import (
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/slipway/slipway/internal/cloud/local/host"
	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/kit"
	"github.com/slipway/slipway/internal/release"
)

const checkoutVariable = "SLIPWAY_TEST_CHECKOUT"

// Checkout is a copy of the repository that tests may write in.
var Checkout = os.Getenv(checkoutVariable)

// AppImage is the tests' image in the kit's mirror, and AppPath is its program on the host.
const AppImage = "slipway.test/app:1"

// AppPath returns the path of the tests' program on the host.
func AppPath() string { return filepath.Join(Checkout, ".app") }

// Main is a TestMain. It installs what the tests need while there is a network, for the default
// versions and these others, and runs them in a network namespace that has no way out.
func Main(m *testing.M, others ...release.Versions) {
	if Checkout != "" {
		os.Exit(m.Run())
	}
	log.SetOutput(os.Stderr) // Pulumi's SDK, if a test imports it, has led it into a log of its own
	dir, err := os.MkdirTemp("", "slipway-test-")
	if err == nil {
		Checkout = dir
		err = prepare(context.Background(), others)
	}
	if err == nil {
		tests := exec.Command("unshare", append([]string{"--net", "sh", "-ec", `ip link set lo up; exec "$@"`, "sh"}, os.Args...)...)
		tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
		tests.Env = append(os.Environ(), checkoutVariable+"="+dir, "GOPROXY=off", "STACK=", "CONFIG=", "MAKEFLAGS=--no-print-directory")
		tests.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		err = tests.Run()
	}
	// After a panic or a time-out no cleanup has run.
	stacks, _ := filepath.Glob(filepath.Join(dir, "Pulumi.*.yaml"))
	for _, file := range stacks {
		err = errors.Join(err, host.SiteOf(dir, strings.Split(filepath.Base(file), ".")[1]).Destroy(context.Background()))
	}
	if err := errors.Join(err, os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
}

func prepare(ctx context.Context, others []release.Versions) error {
	k, err := kit.Open(os.Stderr)
	if err := errors.Join(host.Check(), err); err != nil {
		return err
	}
	for _, versions := range append(others, release.Defaults) {
		if err := k.Prepare(ctx, versions); err != nil {
			return err
		}
	}
	const script = `cd "$(go list -m -f '{{.Dir}}')"
		tar -c --exclude=.git --exclude=.slipway . | tar -x -C "$1"
		cd "$1"; go mod download; CGO_ENABLED=0 go build -trimpath -o .app ./test/app`
	if _, err := command.Run(ctx, "sh", "-ec", script, "sh", Checkout); err != nil {
		return err
	}
	return k.AddImage(ctx, AppImage, map[string]string{"/app": AppPath()}, "/app")
}

// Must fails the test if there is an error, and otherwise returns the value: Must(f())(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		Check(t, err)
		return value
	}
}

// Check fails the test if there is an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Contains fails the test unless text has all the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("want %q in:\n%s", part, text)
		}
	}
}

// Eventually fails the test unless try returns nil within a limit.
func Eventually(t testing.TB, limit time.Duration, try func() error) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(200 * time.Millisecond) {
		err := try()
		if err == nil {
			return
		} else if time.Since(start) > limit {
			t.Fatalf("after %s: %v", limit, err)
		}
	}
}
