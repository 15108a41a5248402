package xen_test

import (
	"io"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/standin/xen"
	"github.com/slipway/slipway/internal/xo"
	"github.com/slipway/slipway/test/mock"
)

// try runs the example with changes, on a pool that prepare has altered. Every look-up and VM must pass the schema.
func try(t *testing.T, changes string, prepare ...func(*xen.Pool, *mock.Run)) (*mock.Run, error) {
	t.Helper()
	pool := xen.NewPool(io.Discard)
	r := &mock.Run{Answer: func(function string, args mock.Resource) (map[string]any, error) {
		token := xo.Package + ":index/" + function + ":" + function
		if err := xen.Validate(token, args.Inputs); err != nil {
			t.Error(err)
		}
		return pool.LookUp(token, args.Inputs.Mappable())
	}}
	for _, f := range prepare {
		f(pool, r)
	}
	err := r.Try("lab", mock.Example(t, "xen", changes))
	for _, made := range r.Resources {
		if !strings.HasPrefix(made.Type, xo.Package+":") {
			continue
		}
		if err := xen.Validate(made.Type, made.Inputs); err != nil || made.Version != xo.Version || made.PluginDownloadURL != xo.DownloadURL {
			t.Errorf("%s, of plugin %s from %s: %v", made.Name, made.Version, made.PluginDownloadURL, err)
		}
	}
	return r, err
}

func run(t *testing.T, changes string, prepare ...func(*xen.Pool, *mock.Run)) *mock.Run {
	t.Helper()
	r, err := try(t, changes, prepare...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// site is the example's slipway:xen with more keys.
func site(more string) string {
	return "xen: {pool: lab, template: debian-12-cloud, network: servers, repositories: [ssd-a, ssd-b], " + more + "}"
}
