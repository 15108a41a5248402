package provider

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/slipway/slipway/internal/cloud/local/host"
	"github.com/slipway/slipway/internal/kit"
	"github.com/slipway/slipway/internal/resource"
)

// GatewayArgument, followed by a site, makes the plugin serve that site's gateway instead of Pulumi.
const GatewayArgument = "gateway"

// Write shows the kit's progress.
func (c call) Write(line []byte) (int, error) {
	c.progress(strings.TrimSpace(string(line)))
	return len(line), nil
}

// onSite is a kind of resource that lives on the site of its store. sound and remove are optional.
func onSite[T interface{ StoreURL() string }](
	apply func(context.Context, call, host.Site, T) (outputs, error),
	sound func(host.Site, T) bool,
	remove func(context.Context, host.Site, T) error,
) kind[T] {
	return kind[T]{
		apply: func(ctx context.Context, c call, _ *T, in T) (outputs, error) {
			site, err := host.SiteAt(in.StoreURL())
			if err != nil {
				return nil, err
			}
			return apply(ctx, c, site, in)
		},
		sound: func(_ context.Context, _ call, in T) (bool, error) {
			site, err := host.SiteAt(in.StoreURL())
			return err == nil && site.Exists() && (sound == nil || sound(site, in)), err
		},
		remove: func(ctx context.Context, _ call, in T) error {
			site, err := host.SiteAt(in.StoreURL())
			if err != nil || remove == nil {
				return err
			}
			return errors.Join(host.Check(), remove(ctx, site, in))
		},
	}
}

var localStore = func() kind[resource.LocalStore] {
	k := onSite(func(_ context.Context, _ call, site host.Site, in resource.LocalStore) (outputs, error) {
		return outputs{"url": site.StoreURL()}, site.Create(in.SnapshotDays)
	}, nil, func(ctx context.Context, site host.Site, _ resource.LocalStore) error { return site.Destroy(ctx) })
	k.check = func(context.Context, call, *resource.LocalStore, resource.LocalStore) error { return host.Check() }
	// The site is chosen once, so that moving the checkout does not lose it.
	k.settle = func(old *resource.LocalStore, in resource.LocalStore) (outputs, error) {
		if old != nil {
			return outputs{"store": old.Store}, nil
		}
		dir, err := os.Getwd()
		return outputs{"store": host.SiteOf(dir, in.Stack).StoreURL()}, err
	}
	return k
}()

var localNetwork = onSite(func(ctx context.Context, c call, site host.Site, in resource.LocalNetwork) (outputs, error) {
	k, err := kit.Open(c)
	if err != nil {
		return nil, err
	}
	if err := k.Prepare(ctx, in.Versions); err != nil {
		return nil, err
	}
	mirror, err := k.Mirror(ctx, in.Versions)
	self, selfErr := os.Executable()
	if err := errors.Join(err, selfErr); err != nil {
		return nil, err
	}
	return nil, site.StartNetwork(ctx, host.Network{Range: in.Range, WayOut: in.WayOut, Mirror: mirror}, self, GatewayArgument, string(site))
}, func(site host.Site, _ resource.LocalNetwork) bool { return site.NetworkRunning() },
	func(ctx context.Context, site host.Site, _ resource.LocalNetwork) error { return site.StopNetwork(ctx) })

var localFirewall = onSite(func(ctx context.Context, _ call, site host.Site, in resource.LocalFirewall) (outputs, error) {
	return nil, site.SetFirewall(ctx, in)
}, func(site host.Site, _ resource.LocalFirewall) bool { return site.HasFirewall() }, nil)

var localBalancer = onSite(func(ctx context.Context, _ call, site host.Site, in resource.LocalBalancer) (outputs, error) {
	return outputs{"host": site.BalancerAddress().String()}, site.StartBalancer(ctx, in.Port, in.Targets)
}, func(site host.Site, _ resource.LocalBalancer) bool { return site.Process("balancer").Running() },
	func(ctx context.Context, site host.Site, _ resource.LocalBalancer) error {
		return site.Process("balancer").Kill(ctx)
	})

func (c call) ensure(ctx context.Context, site host.Site, r host.Request) (host.Machine, error) {
	if r.Base = r.Image; r.Image == "" {
		k, err := kit.Open(c)
		if err != nil {
			return host.Machine{}, err
		}
		if r.Base, err = k.MachineImage(ctx); err != nil {
			return host.Machine{}, err
		}
	} else if _, err := os.Lstat(r.Image + "/sbin/init"); err != nil {
		return host.Machine{}, fmt.Errorf("the image of %s is not a root with systemd: %w", r.Name, err)
	}
	return site.Ensure(ctx, r)
}

var localMachine = func() kind[resource.LocalMachine] {
	k := onSite(func(ctx context.Context, c call, site host.Site, in resource.LocalMachine) (outputs, error) {
		m, err := c.ensure(ctx, site, host.Request{Name: in.Name, LocalShape: in.LocalShape, Address: in.Address})
		return outputs{"machineId": m.ID}, err
	}, func(site host.Site, in resource.LocalMachine) bool { return site.Process(in.Name).Running() },
		func(ctx context.Context, site host.Site, in resource.LocalMachine) error {
			return site.Remove(ctx, in.Name)
		})
	k.changing = true
	return k
}()
