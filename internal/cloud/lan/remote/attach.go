package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	_ "embed" // for the script
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/cloud/lan"
	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

//go:embed inspect.sh
var inspectScript string

const writeScript = `umask 077; mkdir -pm755 "${2%/*}"; cat >"$2.new"; chmod "$3" "$2.new"; sync "$2.new"; mv "$2.new" "$2"`

// Known is what the state says of a machine.
type Known struct {
	resource.LANMachine
	// HostKey is the pinned one, or empty at first contact.
	HostKey, ID string
}

// setup is all that a machine is given but the agent.
type setup struct {
	id     string
	record []byte
	files  map[string][]byte
	digest string
}

func (o *Operator) setup(in resource.LANMachine, v *visit) (setup, error) {
	switch c := v.claim; {
	case c.Store != "" && c.Store != o.StoreURL():
		return setup{}, fmt.Errorf("%s belongs to another cluster, %s, as its %s; remove it from that stack, or if that is lost, run sh %s on it as root",
			v.who, strings.TrimPrefix(c.Store, lan.Scheme+"://"), c.Name, leavePath)
	case c.Store != "" && c.Name != in.Name:
		return setup{}, fmt.Errorf("%s is this cluster's %s; remove that in one update, and add it under its new name in the next", v.who, c.Name)
	}
	s := setup{id: cmp.Or(v.claim.ID, in.Name+"."+strings.ToLower(rand.Text()[:12]))}
	identity, err := o.Identity(in, s.id)
	s.record, s.files = encode(identity.Record), map[string][]byte{
		claimPath:        encode(claim{o.StoreURL(), in.Name, s.id, o.voucher(in.Name, v.hostKey)}),
		lan.IdentityPath: encode(identity), leavePath: []byte(leaveScript), spec.AgentUnitPath: []byte(spec.AgentUnit),
		spec.BootPath: encode(spec.Boot{Store: o.StoreURL(), Cluster: o.access.Cluster, Group: spec.GroupOf(in.Name), Name: in.Name}),
	}
	s.digest = spec.Digest(encode(s.files))
	return s, err
}

func encode(v any) []byte {
	data, _ := json.Marshal(v) // plain data always marshals
	return data
}

// reach visits a known machine, and says what to do about a changed host key.
func (o *Operator) reach(ctx context.Context, m Known) (*visit, error) {
	v, err := o.visit(ctx, m.Name, m.Address, m.HostKey)
	if errors.Is(err, ErrHostKey) && m.Instance == "" {
		err = fmt.Errorf("%w. If you know why it changed, put the new key in slipway:ssh.machines.%s.hostKey", err, m.Name)
	} else if errors.Is(err, ErrHostKey) {
		err = fmt.Errorf("%w. If you know why it changed, pin it again: pulumi up --replace with this resource's URN", err)
	}
	return v, err
}

// Locate returns a machine with the address that it last reported, if DHCP may have given it another.
func (o *Operator) Locate(ctx context.Context, m Known) Known {
	if m.Leased.IsValid() {
		status, err := store.ReadJSON[spec.Status](ctx, o.Copies, spec.GroupOf(m.Name).StatusPrefix()+m.Name+"/"+spec.StatusObject)
		if err == nil && status.Machine.ID == m.ID && m.Leased.Contains(status.Machine.Address) {
			m.Address = status.Machine.Address
		}
	}
	return m
}

// Attached reports whether Attach has nothing to do. It changes nothing.
func (o *Operator) Attached(ctx context.Context, m Known) (bool, error) {
	v, err := o.reach(ctx, m)
	if err != nil {
		return false, err
	}
	defer func() { _ = v.Close() }()
	s, err := o.setup(m.LANMachine, v)
	o.meet(ctx)
	o.mu.Lock()
	defer o.mu.Unlock()
	return v.running == s.digest && v.hostKey == m.HostKey && s.id == m.ID && bytes.HasSuffix(o.objects[lan.RecordKey(m.Name)].sealed, s.record), err
}

// Attach makes a machine one of the cluster's, or brings its files up to date, and returns it as it then is.
// agent is called if the machine has none.
func (o *Operator) Attach(ctx context.Context, m Known, agent func() ([]byte, error), progress func(string)) (Known, error) {
	v, err := o.await(ctx, m, progress)
	if err != nil {
		return m, err
	}
	defer func() { _ = v.Close() }()
	s, err := o.setup(m.LANMachine, v)
	if err != nil {
		return m, err
	}
	// Before anything is put on the machine, so that no kill can leave it blank with nobody knowing.
	if m.ID != "" && m.ID != s.id && slices.Contains(m.Firewall, firewall.Etcd) {
		o.recallFounding(ctx)
	}
	if err := o.install(ctx, m, v, s, agent); err != nil {
		return m, fmt.Errorf("%s: %w", v.who, err)
	}
	o.attached.Store(m.Name, true)
	m.HostKey, m.ID = v.hostKey, s.id
	return m, nil
}

// await waits long for a machine that is booting, and briefly for one that should be up.
func (o *Operator) await(ctx context.Context, m Known, progress func(string)) (*visit, error) {
	limit := 20 * time.Second
	if m.Instance != "" {
		limit = 10 * time.Minute
	}
	for start := time.Now(); ; time.Sleep(time.Second) {
		v, err := o.reach(ctx, m)
		booting := errors.Is(err, lan.ErrSilent) || m.Instance != "" && errors.Is(err, errLogin)
		if !booting || ctx.Err() != nil || time.Since(start) > limit {
			return v, err
		}
		progress(err.Error())
	}
}

func (o *Operator) install(ctx context.Context, m Known, v *visit, s setup, agent func() ([]byte, error)) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Minute)
	defer cancel()
	found, err := v.run(ctx, nil, inspectScript, append([]string{v.claim.ID, m.Architecture, m.Address.String()}, m.Devices...)...)
	if err != nil {
		return err
	}
	files := maps.Clone(s.files)
	if strings.TrimSpace(found) == "no agent" {
		if files[spec.AgentPath], err = agent(); err != nil {
			return err
		}
	}
	// The claim first, so that all else on the machine has an owner.
	for _, path := range slices.Insert(slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(p string) bool { return p == claimPath }), 0, claimPath) {
		mode := cmp.Or(map[string]string{spec.AgentPath: "755", spec.AgentUnitPath: "644"}[path], "600")
		if _, err := v.run(ctx, files[path], writeScript, path, mode); err != nil {
			return err
		}
	}
	if _, err := v.run(ctx, nil, "mkdir -pm700 "+lan.StorePath); err != nil {
		return err
	}
	if err := errors.Join(o.Put(ctx, lan.RecordKey(m.Name), bytes.NewReader(s.record)), o.fill(ctx, m.Name)); err != nil {
		return err
	}
	_, err = v.run(ctx, []byte(s.digest), "systemctl -q enable slipway-node; systemctl restart slipway-node; cat >"+appliedPath)
	return err
}

// fill gives a core machine, which may be blank, all that is in memory. Its agent fetches the rest from the others.
func (o *Operator) fill(ctx context.Context, name string) error {
	i := slices.IndexFunc(o.All, func(c *lan.Copy) bool { return c.Name == name })
	if i < 0 {
		return nil
	}
	c, l := o.All[i], o.links[name]
	c.Transport.CloseIdleConnections() // they may be to the machine that this one replaces
	held, err := c.List(ctx, "")
	if err != nil {
		return err
	}
	l.Lock()
	clear(l.stamps)
	for _, e := range held {
		l.stamps[e.Key] = e.Stamp
	}
	l.Unlock()
	o.empty.Store(false)
	return o.deliverTo(ctx, c)
}

// recallFounding keeps blank members from founding an empty cluster when every copy of the first record is lost.
// With any record they halt and ask for a restore.
func (o *Operator) recallFounding(ctx context.Context) {
	if o.meet(ctx); o.lost {
		_ = o.Put(ctx, spec.FoundingPrefix+"lost", store.JSON(spec.Founding{Format: spec.Format})) // fill reports a refusal
	}
}
