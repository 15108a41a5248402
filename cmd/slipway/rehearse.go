package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/rehearsal"
	"github.com/slipway/slipway/internal/workspace"
)

// rehearse runs twice: once to download, and again with no network.
func rehearse(ctx context.Context, t target) error {
	result := filepath.Join(workspace.Dir, "rehearsal.json")
	file, err := t.file()
	if err := errors.Join(err, os.RemoveAll(result), t.checkName()); err != nil {
		return err
	}
	cloud, ok := rehearsal.Clouds[file.Cloud()]
	if !ok {
		return fmt.Errorf("slipway:cloud is %s: only %s can be rehearsed; name such a stack file with CONFIG=<file>",
			cmp.Or(file.Cloud(), "missing"), strings.Join(slices.Sorted(maps.Keys(rehearsal.Clouds)), ", "))
	}
	if !rehearsal.Isolated() {
		return isolate(ctx, cloud)
	}
	outlast()
	r, err := cloud.Start(ctx, t.stack, file)
	if err != nil {
		return err
	}
	defer r.Stop()
	state, err := r.Perform(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("The rehearsal passed. Nothing was made in the cloud, and no machine booted. What would be made is in %s.\n", result)
	return os.WriteFile(result, state, 0o600)
}

func isolate(ctx context.Context, cloud *rehearsal.Cloud) error {
	if err := rehearsal.Possible(ctx); err != nil {
		return errors.Join(err, becomeRoot())
	}
	again, err := cloud.Isolate(ctx)
	if err != nil {
		return err
	}
	if outlast(); again.Run() != nil {
		return errors.New("the rehearsal failed")
	}
	return nil
}
