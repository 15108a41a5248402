package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/cloud"
	"github.com/slipway/slipway/internal/health"
	"github.com/slipway/slipway/internal/platform"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

// operator finds the store in the stack's state, which has it even if no update has finished.
func (t target) operator(ctx context.Context) (platform.Operator, error) {
	w, _, err := t.open(ctx, false)
	if err != nil {
		return nil, err
	}
	var state struct {
		Deployment struct {
			Resources []struct {
				Type   string
				Inputs json.RawMessage
			}
		}
	}
	if err := w.Read(ctx, &state, "stack", "export", "--show-secrets"); err != nil {
		return nil, err
	}
	var found struct {
		Store, Distribution string
		Credentials         struct{ Plaintext string }
	}
	for _, r := range state.Deployment.Resources {
		if r.Type == resource.GuardToken || r.Type == resource.ProviderToken {
			if err := json.Unmarshal(r.Inputs, &found); err != nil {
				return nil, err
			}
		}
	}
	if found.Distribution != "" {
		return nil, fmt.Errorf("stack %s runs %s, whose machines have no Slipway agent and no store; use oc, as docs/openshift.md shows", t.stack, found.Distribution)
	}
	if found.Store == "" {
		return nil, fmt.Errorf("stack %s has no cluster: start an update first, and run this while it waits", t.stack)
	}
	var credentials string
	_ = json.Unmarshal([]byte(found.Credentials.Plaintext), &credentials) // a cloud may have none
	return cloud.Operator(ctx, found.Store, credentials)
}

func (t target) openStore(ctx context.Context) (store.Store, error) {
	operator, err := t.operator(ctx)
	if err != nil {
		return nil, err
	}
	return operator.Store(), nil
}

func status(ctx context.Context, t target) error {
	s, err := t.openStore(ctx)
	if err != nil {
		return err
	}
	return health.Describe(ctx, s, os.Stdout, time.Now())
}

func logs(ctx context.Context, t target) error {
	s, err := t.openStore(ctx)
	if err != nil {
		return err
	}
	reports, err := health.NewReader(s, spec.StatusPrefix).Read(ctx)
	if err != nil {
		return err
	}
	report, ok := reports[os.Getenv("MACHINE")]
	if !ok {
		return fmt.Errorf("MACHINE is %q: use one of those that have reported, which are %.500s", os.Getenv("MACHINE"), strings.Join(slices.Sorted(maps.Keys(reports)), ", "))
	}
	return store.Download(ctx, s, path.Join(path.Dir(report.Key), spec.LogObject), os.Stdout)
}
