// Package xen stands in for the xenorchestra plugin and the pool behind it, in rehearsals and tests. It refuses
// what the plugin's schema does not allow, and halts, replaces and fails as the plugin's source does.
package xen

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/xo"
)

// Pool has a pool, network, template and repository of every name, with the id <kind>/<name>.
// Its fields may be changed between updates.
type Pool struct {
	Hosts []string
	// Local holds the host of each repository that is not shared.
	Local map[string]string
	// Missing holds names that nothing has.
	Missing []string
	// Edition is added to the ids of templates, as when they are made again under their names.
	Edition     string
	Firmware    string
	TemplateGiB int
	// Power is called when a VM starts and when it stops. It is optional.
	Power func(vm VM, on bool) error
	// Log gets a line for all that happens to a VM.
	Log io.Writer

	mu     sync.Mutex
	known  map[string]bool
	vms    map[string]*VM
	serial int
}

// NewPool returns a pool of three hosts with shared storage.
func NewPool(log io.Writer) *Pool {
	return &Pool{
		Hosts: []string{"host-c", "host-a", "host-b"}, Firmware: "uefi", TemplateGiB: 4, Log: log,
		known: map[string]bool{"": true}, vms: map[string]*VM{},
	}
}

func (p *Pool) id(kind, name string) string {
	p.known[kind+"/"+name] = true
	return kind + "/" + name
}

// LookUp answers one of the plugin's functions.
func (p *Pool) LookUp(token string, args map[string]any) (map[string]any, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	query, err := resource.Convert[xo.Within](args)
	if err != nil {
		return nil, err
	}
	name := query.NameLabel
	if slices.Contains(p.Missing, name) || !p.known[query.PoolID] {
		return nil, fmt.Errorf("could not find an object with query %+v", query)
	}
	var found any
	switch token {
	case string(xo.GetPool):
		found = xo.Object{ID: p.id("pool", name), NameLabel: name}
	case string(xo.GetNetwork):
		found = xo.Object{ID: p.id("network", name), NameLabel: name}
	case string(xo.GetTemplate):
		found = xo.Template{ID: p.id("template", name+p.Edition), Firmware: p.Firmware}
	case string(xo.GetRepository):
		repository := xo.Repository{ID: p.id("repository", name), Container: query.PoolID}
		if host, local := p.Local[name]; local {
			repository.Container = p.id("host", host)
		}
		found = repository
	case string(xo.GetHosts):
		var all xo.Hosts
		for _, host := range p.Hosts {
			all.Hosts = append(all.Hosts, xo.Object{ID: p.id("host", host), NameLabel: host})
		}
		found = all
	}
	return resource.Convert[map[string]any](found)
}

// VMs returns those that exist, by name.
func (p *Pool) VMs() []VM {
	p.mu.Lock()
	defer p.mu.Unlock()
	var all []VM
	for _, vm := range p.vms {
		all = append(all, *vm)
	}
	slices.SortFunc(all, func(a, b VM) int { return cmp.Compare(a.NameLabel, b.NameLabel) })
	return all
}
