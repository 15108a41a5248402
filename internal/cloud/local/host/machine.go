package host

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
)

// Machine is the record of a machine.
type Machine struct {
	spec.Machine
	resource.LocalShape
	// Base is the read-only root that the machine was made from. A newer kit changes no machine.
	Base string `json:"base"`
	// Identity is what the gateway knows the machine by.
	Identity string `json:"identity"`
}

// MachineDir holds a machine's record, its disk ("disk") and its etcd volume ("etcd").
func (s Site) MachineDir(name string) string { return s.path("machines", name) }

// Machine returns the record of a machine, or fs.ErrNotExist.
func (s Site) Machine(name string) (Machine, error) {
	return load[Machine](filepath.Join(s.MachineDir(name), "machine.json"))
}

// Machines returns the records of all machines.
func (s Site) Machines() ([]Machine, error) {
	dirs, err := os.ReadDir(s.path("machines"))
	var machines []Machine
	for _, dir := range dirs {
		m, loadErr := s.Machine(dir.Name())
		if err = errors.Join(err, ignoreMissing(loadErr)); loadErr == nil {
			machines = append(machines, m)
		}
	}
	return machines, ignoreMissing(err)
}

// Request describes the machine that Ensure is to leave running.
type Request struct {
	Name string
	resource.LocalShape
	// Base is the root for a new disk.
	Base string
	// Address is fixed, or else one is taken from Range.
	Address netip.Addr
	Range   netip.Prefix
}

// Disturbs reports whether Ensure would stop the machine m.
func (r Request) Disturbs(m Machine) bool {
	return r.replaces(m) || r.CPUs != m.CPUs || r.MemoryGiB != m.MemoryGiB
}

func (r Request) replaces(m Machine) bool {
	return r.Image != m.Image || r.Address.IsValid() && r.Address != m.Address
}

// Ensure makes, changes or starts a machine, adopting what exists. Its etcd volume outlives a new disk.
func (s Site) Ensure(ctx context.Context, r Request) (Machine, error) {
	m, err := s.Machine(r.Name)
	if ignoreMissing(err) != nil {
		return m, err
	}
	blank := err != nil || r.replaces(m) || !exists(m.Base) || !exists(filepath.Join(s.MachineDir(r.Name), "disk"))
	if p := s.Process(r.Name); p.Running() {
		if !blank && !r.Disturbs(m) {
			return m, nil
		}
		// An orderly shutdown lets the API server and etcd hand over, and then waits long for pods.
		_ = p.signal(syscall.SIGTERM)
		_ = poll(ctx, 5*time.Second, func() bool { return !p.Running() })
	}
	if err := s.stop(ctx, r.Name); err != nil {
		return m, err
	}
	if blank {
		if err := s.wipe(r.Name); err != nil {
			return m, err
		}
		m = Machine{Base: r.Base, Identity: r.Name + ":" + rand.Text(), Machine: spec.Machine{
			Name: r.Name, ID: r.Name + "." + strings.ToLower(rand.Text()[:8]), Principal: r.Name, Address: r.Address,
		}}
	}
	m.LocalShape = r.LocalShape
	if err := s.locked(func() error { return s.record(&m, r.Range) }); err != nil {
		return m, err
	}
	if err := errors.Join(s.writeUserData(m), s.enforce(ctx)); err != nil {
		return m, err
	}
	return m, s.boot(ctx, m)
}

// wipe deletes the record first, so that a disk is never half old and taken for whole.
func (s Site) wipe(name string) error {
	dir := s.MachineDir(name)
	if err := ignoreMissing(os.Remove(filepath.Join(dir, "machine.json"))); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(filepath.Join(dir, "disk")), os.MkdirAll(dir, 0o700))
}

// record saves a machine, with the first free address of pool if it has none.
func (s Site) record(m *Machine, pool netip.Prefix) error {
	others, err := s.Machines()
	if err != nil {
		return err
	}
	for a := pool.Addr().Next(); !m.Address.IsValid(); a = a.Next() {
		if !pool.Contains(a.Next()) {
			return fmt.Errorf("no address is left in %s for %s", pool, m.Name)
		}
		if !slices.ContainsFunc(others, func(o Machine) bool { return o.Address == a }) {
			m.Address = a
		}
	}
	return save(filepath.Join(s.MachineDir(m.Name), "machine.json"), m)
}

func (s Site) namespace(machine string) string { return s.ID() + "." + machine }

// Link is the name, in the hub, of a machine's port on the bridge.
func Link(machine string) string { return "m" + spec.Digest([]byte(machine))[:12] }

// stop also deletes the machine's status, which is no evidence about its next boot.
func (s Site) stop(ctx context.Context, name string) error {
	if err := s.Process(name).Kill(ctx); err != nil {
		return err
	}
	if exists(namespacePath(s.namespace(name))) {
		// A namespace's links go some time after it does. There is none if the hub is new.
		_, _ = command.Run(ctx, s.InHub("ip", "link", "delete", Link(name))...)
	}
	return errors.Join(deleteNamespace(ctx, s.namespace(name)),
		s.Store().Delete(ctx, spec.GroupOf(name).StatusPrefix()+name+"/"+spec.StatusObject))
}

// Remove ends a machine and deletes it with its etcd volume.
func (s Site) Remove(ctx context.Context, name string) error {
	if err := s.stop(ctx, name); err != nil || !s.Exists() {
		return err
	}
	return errors.Join(s.wipe(name), os.RemoveAll(s.MachineDir(name)),
		os.RemoveAll(filepath.Join(string(s.Store()), spec.GroupOf(name).StatusPrefix(), name)))
}

func (s Site) boot(ctx context.Context, m Machine) error {
	n, err := s.network()
	if err != nil {
		return err
	}
	namespace := s.namespace(m.Name)
	if _, err := command.Run(ctx, "ip", "netns", "add", namespace); err != nil {
		return err
	}
	plug := fmt.Sprintf("link add %[1]s type veth peer name eth0 address %[2]s netns %[3]s\nlink set %[1]s master hub up\n",
		Link(m.Name), hardwareAddress(m.Address), namespace)
	if _, err := command.Feed(ctx, plug, s.InHub("ip", "-batch", "-")...); err != nil {
		return err
	}
	configure := fmt.Sprintf("link set lo up\naddress add %s/%d dev eth0\nlink set eth0 up\nroute add default via %s\n",
		m.Address, n.Range.Bits(), n.gateway())
	if _, err := command.Feed(ctx, configure, "nsenter", "--net="+namespacePath(namespace), "ip", "-batch", "-"); err != nil {
		return err
	}
	return s.Boot(ctx, m, namespacePath(namespace))
}
