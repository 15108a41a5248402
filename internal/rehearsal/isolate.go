package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/kit"
	"github.com/slipway/slipway/internal/spec"
)

// marker tells the provider that no machine will boot, and a process that Isolate has started it.
const marker = "SLIPWAY_REHEARSAL"

// Isolated reports whether this process has loopback for its only network, as after Isolate.
func Isolated() bool {
	links, err := net.Interfaces()
	return os.Getenv(marker) == "1" && err == nil && !slices.ContainsFunc(links, func(l net.Interface) bool {
		return l.Flags&net.FlagUp != 0 && l.Flags&net.FlagLoopback == 0
	})
}

// unshare starts what follows in network and mount namespaces of its own, which an unprivileged user gets with a user namespace.
func unshare() []string {
	args := []string{"unshare", "--net", "--mount"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-root-user")
	}
	return append(args, "sh", "-c", `PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"`, "sh")
}

// Possible says why this process cannot make the namespaces, or returns nil.
func Possible(ctx context.Context) error {
	if _, err := command.Run(ctx, append(unshare(), "true")...); err != nil {
		return fmt.Errorf("a rehearsal needs Linux with unshare and ip, and root or user namespaces: %w", err)
	}
	return nil
}

// Isolate downloads all that a rehearsal of the cloud needs, and returns the command that runs this program again
// with no network and none of the user's settings for that cloud or a proxy.
func (c *Cloud) Isolate(ctx context.Context) (*exec.Cmd, error) {
	k, err := kit.Open(os.Stderr)
	self, selfErr := os.Executable()
	if err := errors.Join(err, selfErr); err != nil {
		return nil, err
	}
	for _, tool := range append([]string{"terraform-provider-tls", "pulumi", "pulumi-language-go", "kubectl"}, c.Tools...) {
		if _, err := k.Tool(ctx, tool); err != nil {
			return nil, err
		}
	}
	for _, toolchain := range []string{os.Getenv("GOTOOLCHAIN"), spec.AgentToolchain} {
		if _, err := command.Run(ctx, "env", "GOTOOLCHAIN="+toolchain, "go", "list", "-deps", ".", "./cmd/..."); err != nil {
			return nil, err
		}
	}
	args := slices.Concat(unshare(), []string{self}, os.Args[1:])
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return strings.HasSuffix(name, "_PROXY") || slices.ContainsFunc(c.Variables, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}), marker+"=1")
	return cmd, nil
}
