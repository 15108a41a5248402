package xen

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/xo"
)

// VM is one that exists. Its cloud-config and network config are those that it was made with.
type VM struct {
	xo.VM
	ID string
	// Lease is its address by DHCP, if creation waited for one. No guest tools report any other.
	Lease netip.Addr

	mostCPUs int
}

func (p *Pool) note(vm VM, event string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, _ = fmt.Fprintln(p.Log, event, vm.NameLabel) // nowhere else to say it
}

func (p *Pool) power(vm VM, on bool) error {
	if p.Power == nil {
		return nil
	}
	return p.Power(vm, on)
}

// admits checks what a pool checks of a VM's settings.
func (p *Pool) admits(id string, in xo.VM) error {
	ids := []string{in.Template, in.AffinityHost}
	host := ""
	for _, disk := range in.Disks {
		ids = append(ids, disk.Repository)
		for name, own := range p.Local {
			if disk.Repository != "repository/"+name {
				continue
			}
			if host = cmp.Or(host, own); host != own {
				return fmt.Errorf("VM_REQUIRES_SR: no host reaches all the disks of %s", in.NameLabel)
			}
		}
	}
	for _, network := range in.Networks {
		ids = append(ids, network.ID)
		for _, other := range p.vms {
			if other.ID != id && slices.ContainsFunc(other.Networks, func(n xo.Network) bool { return n.MAC != "" && n.MAC == network.MAC }) {
				return fmt.Errorf("%s still holds the MAC address of %s", other.ID, in.NameLabel)
			}
		}
	}
	for _, id := range ids {
		if !p.known[id] {
			return fmt.Errorf("no such object %s", id)
		}
	}
	if float64(in.MemoryMin) > in.MemoryMax {
		return fmt.Errorf("%s has a memoryMin above its memoryMax", in.NameLabel)
	}
	return nil
}

func (p *Pool) add(in xo.VM) (VM, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.admits("", in); err != nil {
		return VM{}, err
	}
	if cmp.Or(in.Firmware, "bios") != p.Firmware {
		return VM{}, fmt.Errorf("%s cannot boot: its template needs %s", in.NameLabel, p.Firmware)
	}
	p.serial++
	vm := VM{VM: in, ID: fmt.Sprintf("00000000-0000-4000-8000-%012d", p.serial), mostCPUs: in.CPUs}
	// The template's disk is grown, and never shrunk.
	vm.Disks[0].Size = max(vm.Disks[0].Size, float64(p.TemplateGiB)*xo.GiB)
	if expected, err := netip.ParsePrefix(in.Networks[0].ExpectedRange); err == nil {
		vm.Lease = spec.Host(expected, spec.Size(expected)-1-p.serial)
	}
	p.vms[vm.ID] = &vm
	return vm, nil
}

func (p *Pool) create(in xo.VM) (VM, error) {
	vm, err := p.add(in)
	if err != nil {
		return vm, err
	}
	p.note(vm, "create")
	return vm, p.power(vm, true)
}

func (p *Pool) find(id string) (VM, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if vm := p.vms[id]; vm != nil {
		return *vm, true
	}
	return VM{}, false
}

// update leaves a VM halted if it fails after the halt, as the plugin does.
func (p *Pool) update(id string, in xo.VM) (VM, error) {
	vm, ok := p.find(id)
	p.mu.Lock()
	err := p.admits(id, in)
	p.mu.Unlock()
	if !ok || err != nil {
		return vm, cmp.Or(err, fmt.Errorf("no such object %s", id))
	}
	halts := in.MemoryMax != vm.MemoryMax || in.CPUs > vm.mostCPUs
	for i, disk := range vm.Disks {
		switch {
		case i >= len(in.Disks):
			p.note(vm, "delete disk "+disk.NameLabel+" of")
		case in.Disks[i].Repository != disk.Repository:
			err = fmt.Errorf("the plugin cannot move %s to another repository", disk.NameLabel)
		case in.Disks[i].NameLabel != disk.NameLabel:
			p.note(vm, "rename disk "+disk.NameLabel+" of")
		}
		if i < len(in.Disks) && in.Disks[i].Size != disk.Size {
			if halts = true; in.Disks[i].Size < disk.Size {
				err = fmt.Errorf("%s cannot shrink", disk.NameLabel)
			}
		}
	}
	if !slices.EqualFunc(in.Networks, vm.Networks, func(a, b xo.Network) bool { return a.ID == b.ID && a.MAC == b.MAC }) {
		p.note(vm, "unplug")
	}
	if halts {
		p.note(vm, "halt")
		err = cmp.Or(p.power(vm, false), err)
	}
	if err != nil {
		return vm, err
	}
	in.CloudConfig, in.CloudNetworkConfig = vm.CloudConfig, vm.CloudNetworkConfig
	vm.VM, vm.mostCPUs = in, max(vm.mostCPUs, in.CPUs)
	p.mu.Lock()
	p.vms[id] = &vm
	p.mu.Unlock()
	if !halts {
		return vm, nil
	}
	err = p.power(vm, true)
	p.note(vm, "start")
	return vm, err
}

// Remove deletes a VM with its disks.
func (p *Pool) Remove(id string) error {
	vm, ok := p.find(id)
	if !ok {
		return fmt.Errorf("no such object %s", id)
	}
	p.note(vm, "delete")
	err := p.power(vm, false)
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.vms, id)
	return err
}
