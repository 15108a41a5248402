package main

import (
	"context"
	"os"
	"syscall"

	"github.com/slipway/slipway/internal/kit"
	"github.com/slipway/slipway/internal/provider"
	"github.com/slipway/slipway/internal/standin"
)

// standIn serves in place of the official plugin of a Pulumi package. args are the engine's.
func standIn(pkg string, args []string) error {
	tool := "terraform-provider-" + pkg
	if pkg == "kubernetes" {
		if provider.Rehearsing() {
			return standin.ServeEcho(args)
		}
		tool = "pulumi-resource-kubernetes"
	}
	k, err := kit.Open(os.Stderr)
	if err != nil {
		return err
	}
	path, err := k.Tool(context.Background(), tool)
	if err != nil {
		return err
	}
	if pkg == "kubernetes" {
		return syscall.Exec(path, append([]string{path}, args...), os.Environ())
	}
	return standin.Serve(pkg, path, args)
}
