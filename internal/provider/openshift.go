package provider

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/slipway/slipway/internal/openshift"
	"github.com/slipway/slipway/internal/rehearsal"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
)

// DoubleArgument makes the provider's program the test double of openshift-install. The distribution follows it.
const DoubleArgument = "openshift-install-double"

// openshift gives the double only to a rehearsal, and only where no real cloud can be reached.
func (c call) openshift(distribution string) openshift.Session {
	s := openshift.Session{Installer: []string{"openshift-install"}, Credentials: c.credentials, Progress: c.progress, Warn: c.warn, Patience: time.Minute}
	if self, err := os.Executable(); err == nil && rehearsal.Isolated() {
		s.Installer, s.Rehearsal = []string{self, DoubleArgument, distribution}, true
	}
	return s
}

var openshiftInstall = kind[openshift.Install]{
	check: func(_ context.Context, _ call, old *openshift.Install, in openshift.Install) error {
		if old == nil {
			return nil
		}
		return spec.Facts{Fixed: old.Fixed}.AllowFixed(spec.Facts{Fixed: in.Fixed})
	},
	apply: func(ctx context.Context, c call, old *openshift.Install, in openshift.Install) (outputs, error) {
		if old != nil {
			return c.state.AsMap(), nil
		}
		set, err := c.openshift(in.Distribution).Generate(ctx, in)
		if err != nil {
			return nil, err
		}
		return resource.Convert[outputs](set)
	},
}

var openshiftSweep = kind[openshift.Sweep]{
	// Masters follow this, so they are not replaced by those of another cluster.
	apply: func(_ context.Context, _ call, old *openshift.Sweep, in openshift.Sweep) (outputs, error) {
		if old != nil && old.InfraID != in.InfraID {
			return nil, errors.New("the installer's files have been replaced, and the new ones are of another cluster; run pulumi destroy, or bring the old state back")
		}
		return nil, nil
	},
	remove: func(ctx context.Context, c call, in openshift.Sweep) error { return c.openshift("").Sweep(ctx, in) },
}

// openshiftBootstrap is in the state only once it is over, and then does nothing ever again.
var openshiftBootstrap = kind[openshift.Bootstrap]{
	check: func(ctx context.Context, c call, old *openshift.Bootstrap, in openshift.Bootstrap) error {
		if old != nil {
			return nil
		}
		return c.openshift("").CheckAge(ctx, in)
	},
	apply: func(ctx context.Context, c call, old *openshift.Bootstrap, in openshift.Bootstrap) (outputs, error) {
		if old != nil {
			return nil, nil
		}
		return nil, c.openshift("").Bootstrap(ctx, in)
	},
}

var openshiftConfiguration = kind[openshift.Configuration]{
	apply: func(ctx context.Context, c call, _ *openshift.Configuration, in openshift.Configuration) (outputs, error) {
		router, err := c.openshift("").Configure(ctx, in)
		return outputs{"router": router}, err
	},
	sound: func(ctx context.Context, c call, in openshift.Configuration) (bool, error) {
		return c.openshift("").Configured(ctx, in, c.state.GetFields()["router"].GetStringValue()), nil
	},
}

var openshiftReady = kind[openshift.Ready]{
	apply: func(ctx context.Context, c call, old *openshift.Ready, in openshift.Ready) (outputs, error) {
		if old != nil {
			return c.state.AsMap(), nil
		}
		s := c.openshift("")
		if s.Rehearsal {
			c.warn("this is a rehearsal: a test double stood in for openshift-install, no machine has booted, and no worker pool has been made")
		}
		kubeconfig, err := s.AwaitInstall(ctx, in)
		return outputs{"kubeconfig": kubeconfig}, err
	},
	remove: func(ctx context.Context, c call, in openshift.Ready) error {
		return ready.remove(ctx, c, resource.Ready{Protect: in.Protect})
	},
}
