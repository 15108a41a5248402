package provider

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/workspace"
)

// BuildAgent compiles slipway-node in the module at dir and returns it with its digest.
// Neither depends on the directory or on the user's Go settings.
func BuildAgent(ctx context.Context, dir, arch string) (binary []byte, digest string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, "", err
	}
	// Kept, because go build does nothing when its output is up to date.
	out := filepath.Join(dir, workspace.Dir, ".agent", arch)
	if err := os.MkdirAll(filepath.Dir(out), 0o700); err != nil {
		return nil, "", err
	}
	lock := flock.New(out + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, "", err
	}
	defer func() { _ = lock.Close() }()

	build := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", out,
		spec.Module+"/cmd/slipway-node")
	build.Dir = dir
	// An empty value would let that of "go env -w" through.
	build.Env = append(os.Environ(), "GOTOOLCHAIN="+spec.AgentToolchain, "GOOS=linux", "GOARCH="+arch, "CGO_ENABLED=0", "GOWORK=off",
		"GOFLAGS=-mod=readonly", "GOAMD64=v1", "GOARM64=v8.0", "GOEXPERIMENT=,", "GOFIPS140=off")
	if printed, err := build.CombinedOutput(); err != nil {
		return nil, "", fmt.Errorf("building slipway-node: %w\n%s", err, printed)
	}
	binary, err = os.ReadFile(out)
	return binary, spec.Digest(binary), err
}
