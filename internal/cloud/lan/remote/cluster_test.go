package remote

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/slipway/slipway/internal/cloud/lan"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

// cluster has real copies in directories, which serve its machines on loopback. Pipes stand in for SSH.
type cluster struct {
	*testing.T
	core  []spec.Member
	hosts map[string]*host
}

type host struct {
	*lan.Machine
	disk     lan.Disk
	listener net.Listener
	off      atomic.Bool
	// open holds every connection to the host.
	open sync.Map
}

func (h *host) Accept() (net.Conn, error) {
	connection, err := h.listener.Accept()
	if err == nil {
		if h.open.Store(connection, true); h.off.Load() {
			_ = connection.Close()
		}
	}
	return connection, err
}

func (h *host) Close() error { return h.listener.Close() }

func (h *host) Addr() net.Addr { return h.listener.Addr() }

func (h *host) power(on bool) {
	h.off.Store(!on)
	for connection := range h.open.Range {
		_ = connection.(net.Conn).Close()
	}
}

// newCluster returns one whose core machines are off.
func newCluster(t *testing.T, core ...string) *cluster {
	c := &cluster{T: t, hosts: map[string]*host{}}
	for _, name := range core {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		c.check(err)
		c.core, c.hosts[name] = append(c.core, spec.Member{Name: name}), &host{disk: lan.Disk(t.TempDir()), listener: listener}
		c.hosts[name].off.Store(true)
		t.Cleanup(func() { _ = listener.Close() })
	}
	for name, h := range c.hosts {
		h.Machine = c.machine(c.operator(), name, name+".1", netip.Prefix{})
		go func() { _ = h.Serve(h) }()
	}
	return c
}

func (c *cluster) check(err error) {
	if c.Helper(); err != nil {
		c.Fatal(err)
	}
}

// operator returns that of a new update.
func (c *cluster) operator() *Operator {
	o := &Operator{access: resource.LANAccess{Secret: "secret", Core: c.core}}
	var copies []*lan.Copy
	for _, m := range c.core {
		copies = append(copies, &lan.Copy{Name: m.Name, URL: "http://" + m.Name, Patience: time.Minute, Transport: &http.Transport{
			DialContext: func(context.Context, string, string) (net.Conn, error) {
				h := c.hosts[m.Name]
				if h.off.Load() {
					return nil, errors.New("no route to host")
				}
				near, far := net.Pipe()
				h.open.Store(far, true)
				go func() { _ = h.disk.ServeOperator(far, far) }()
				return near, nil
			},
		}})
	}
	o.signer = o.key("store")
	o.publisher = newPublisher(copies, o.signer)
	return o
}

func (c *cluster) machine(o *Operator, name, id string, leased netip.Prefix) *lan.Machine {
	identity, err := o.Identity(resource.LANMachine{Name: name, Address: netip.MustParseAddr("10.0.0.5"), Leased: leased}, id)
	c.check(err)
	var disk lan.Disk
	if h := c.hosts[name]; h != nil {
		disk = h.disk
	}
	m, err := lan.New(identity, disk, "folder", func(m spec.Member) string { return "https://" + c.hosts[m.Name].Addr().String() })
	c.check(err)
	return m
}

// attach does what Attach does to the store, and returns the machine.
func (c *cluster) attach(o *Operator, name string) *lan.Machine {
	if h := c.hosts[name]; h != nil {
		h.power(true)
	}
	m := c.machine(o, name, name+".1", netip.Prefix{})
	c.check(errors.Join(o.Put(c.Context(), lan.RecordKey(name), bytes.NewReader(encode(m.Record))), o.fill(c.Context(), name)))
	return m
}

// started returns a cluster that is on, with the operator that made it.
func started(t *testing.T, core ...string) (*cluster, *Operator) {
	c := newCluster(t, core...)
	o := c.operator()
	o.Begin()
	for _, name := range core {
		c.attach(o, name)
	}
	return c, o
}

// again returns a machine as it is after a restart of its agent.
func (c *cluster) again(name string) *lan.Machine {
	return c.machine(c.operator(), name, name+".1", netip.Prefix{})
}

func (c *cluster) put(s store.Store, key, text string) {
	c.Helper()
	c.check(s.Put(c.Context(), key, strings.NewReader(text)))
}

func (c *cluster) reads(s store.Store, key, want string) {
	c.Helper()
	if got, err := store.Read(c.Context(), s, key); err != nil || string(got) != want {
		c.Fatalf("%s: got %q, %v, want %q", key, got, err, want)
	}
}

func (c *cluster) fails(err, want error) {
	if c.Helper(); !errors.Is(err, want) {
		c.Errorf("got %v, want %v", err, want)
	}
}

func (c *cluster) holds(name, key string) bool {
	info, err := os.Stat(string(c.hosts[name].disk) + "/" + key)
	return err == nil && info.Size() > 0
}

func second[T any](_ T, err error) error { return err }
