package provider

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
)

var xenLease = kind[resource.XenLease]{
	foreseen: true,
	settle: func(old *resource.XenLease, in resource.XenLease) (outputs, error) {
		if old != nil && old.VM == in.VM && in.Address == "" {
			return outputs{"address": old.Address}, nil
		}
		return nil, nil
	},
	apply: func(_ context.Context, _ call, _ *resource.XenLease, in resource.XenLease) (outputs, error) {
		if in.VM == "" {
			return nil, nil // the preview of a new VM
		} else if in.Address == "" {
			return nil, fmt.Errorf("the guest tools of %s report no address in slipway:nodePools.%s.dhcp; once they do, run pulumi up --refresh",
				in.Machine, spec.GroupOf(in.Machine))
		}
		return outputs{"address": in.Address}, nil
	},
}

var xenHandover = kind[resource.XenHandover]{
	apply: func(ctx context.Context, c call, old *resource.XenHandover, in resource.XenHandover) (outputs, error) {
		if old == nil || maps.Equal(old.Replacing, in.Replacing) || Rehearsing() {
			return nil, nil
		}
		s, err := c.open(ctx, in.Store)
		if err != nil {
			return nil, err
		}
		return nil, c.waiter(s).Replicated(ctx, in.Machine)
	},
}

var xenLayout = kind[resource.XenLayout]{
	foreseen: true,
	check: func(_ context.Context, c call, old *resource.XenLayout, in resource.XenLayout) error {
		if old == nil || holds(*old, in) == "" {
			return nil
		}
		if keys := renewedBy(*old, in); len(keys) > 0 {
			return fmt.Errorf("slipway:%s cannot change for %s: that takes a new VM, and Xen Orchestra would delete the old one with %s",
				strings.Join(keys, " and slipway:"), in.Machine, holds(*old, in))
		}
		if old.Origin.NetworkConfig != in.Origin.NetworkConfig {
			c.warn(in.Machine + " keeps the gateway and name servers that it was made with: only a new VM can take others, and this one holds data")
		}
		return nil
	},
	settle: func(old *resource.XenLayout, in resource.XenLayout) (outputs, error) {
		chosen, err := originOutput(keptOrigin(old, in))
		chosen["hosts"] = []any{} // they have served, and a pool's new host is no change
		return chosen, err
	},
	apply: func(_ context.Context, _ call, _ *resource.XenLayout, in resource.XenLayout) (outputs, error) {
		return originOutput(in.Origin)
	},
}

func originOutput(origin resource.XenOrigin) (outputs, error) {
	fields, err := resource.Convert[outputs](origin)
	return outputs{"origin": fields}, err
}

// holds counts the data that the VM has now, and that which it alone will have after this update.
func holds(old, in resource.XenLayout) string {
	if old.Holds == "" && len(in.Repositories) == len(old.Repositories) {
		return in.Holds
	}
	return old.Holds
}

// renewedBy returns the config keys whose change takes a new VM.
func renewedBy(old, in resource.XenLayout) (keys []string) {
	for _, key := range slices.Sorted(maps.Keys(old.Birth)) {
		if old.Birth[key] != in.Birth[key] {
			keys = append(keys, key)
		}
	}
	// Neither a template that is made again under its name nor one that is renamed changes a machine.
	if !slices.Equal(old.Template.Allowed, in.Template.Allowed) && old.Origin.Template != in.Origin.Template {
		keys = append(keys, in.Template.Key)
	}
	if len(in.Repositories) != len(old.Origin.Repositories) {
		return keys // Birth has the tiers
	}
	for i, choice := range in.Repositories {
		if !slices.Contains(choice.Allowed, old.Origin.Repositories[i]) && !slices.Contains(keys, choice.Key) {
			keys = append(keys, choice.Key)
		}
	}
	return keys
}

func keptOrigin(old *resource.XenLayout, in resource.XenLayout) resource.XenOrigin {
	if old == nil || len(renewedBy(*old, in)) > 0 || old.Origin.NetworkConfig != in.Origin.NetworkConfig && holds(*old, in) == "" {
		return in.Origin
	}
	kept := old.Origin
	if kept.CPUs != in.Origin.CPUs {
		kept.CPUs, kept.Padded = in.Origin.CPUs, !kept.Padded
	}
	// Its repositories are still allowed, so they were not that host's own.
	if !slices.Contains(in.Hosts, kept.Host) {
		kept.Host = in.Origin.Host
	}
	return kept
}
