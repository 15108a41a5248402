package lan

import (
	"context"
	"crypto/ed25519"
	"crypto/tls"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/firewall"
	"github.com/slipway/slipway/internal/platform"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

// Machine is the LAN as one machine sees it. It is a platform.Machine and a platform.Keeper.
type Machine struct {
	Identity
	disk    Disk
	tls     *tls.Config
	copies  *Copies
	store   store.Store
	records *store.Reader[Record]
}

// Connect returns the machine that this runs on.
func Connect(storeURL *url.URL) (*Machine, error) {
	var i Identity
	data, err := os.ReadFile(IdentityPath)
	if err == nil {
		err = json.Unmarshal(data, &i)
	}
	if err != nil {
		return nil, err
	}
	return New(i, StorePath, storeURL.Host, func(m spec.Member) string { return m.URL(spec.StorePort) })
}

// New returns a machine that finds each copy at the URL that locate gives. folder is the cluster's in the bucket.
func New(i Identity, disk Disk, folder string, locate func(spec.Member) string) (*Machine, error) {
	config, trust, err := i.credentials()
	if err != nil {
		return nil, err
	}
	m := &Machine{Identity: i, disk: disk, tls: config, copies: &Copies{Trust: trust}}
	for _, member := range i.Core {
		client := config.Clone()
		client.ServerName = member.Name
		m.copies.All = append(m.copies.All, &Copy{Name: member.Name, URL: locate(member), Patience: 4 * time.Second, Transport: &http.Transport{
			TLSClientConfig: client, DialContext: (&net.Dialer{Timeout: 2 * time.Second}).DialContext,
			TLSHandshakeTimeout: 10 * time.Second, MaxConnsPerHost: 8, MaxIdleConnsPerHost: 8, IdleConnTimeout: 30 * time.Second,
		}})
	}
	m.store = WithBucket(m.copies, i.Bucket, folder)
	m.records = &store.Reader[Record]{Store: m.copies, Prefix: RecordPrefix, Name: recordObject}
	return m, nil
}

// Store implements platform.Machine.
func (m *Machine) Store() store.Store { return m.store }

// Self implements platform.Machine. It asks nobody.
func (m *Machine) Self(context.Context) (self spec.Machine, err error) {
	if self = m.Machine; m.Leased.IsValid() {
		self.Address, _, err = platform.FindAddress(m.Leased)
	}
	return self, err
}

// MountVolume implements platform.Machine. The data lies on the system disk, or on whatever the machine's owner has mounted there.
func (*Machine) MountVolume(_ context.Context, dir string) error { return os.MkdirAll(dir, 0o700) }

func proven(address, digest string) []byte { return []byte("proof " + address + " " + digest) }

// Prove implements platform.Machine.
func (m *Machine) Prove(ctx context.Context, digest string) (string, error) {
	self, err := m.Self(ctx)
	return fmt.Sprintf("%s %s %x", self.Name, self.Address, ed25519.Sign(ed25519.NewKeyFromSeed(m.Seed), proven(self.Address.String(), digest))), err
}

// Verify implements platform.Machine. A machine is taken at its word for its address, within what its record allows.
func (m *Machine) Verify(ctx context.Context, proof, digest string) (spec.Machine, error) {
	refusal := fmt.Errorf("%w: the proof is not that of one of the cluster's machines", fs.ErrPermission)
	words := strings.Fields(proof)
	if len(words) != 3 || strings.ContainsAny(words[0], "./") {
		return spec.Machine{}, refusal
	}
	record, err := store.ReadJSON[Record](ctx, m.copies, RecordKey(words[0]))
	if errors.Is(err, fs.ErrNotExist) {
		return spec.Machine{}, refusal
	} else if err != nil {
		return spec.Machine{}, errors.New(err.Error()) // a copy's refusal says nothing of the proof
	}
	address, _ := netip.ParseAddr(words[1]) // no range contains what is none
	signature, _ := hex.DecodeString(words[2])
	if !record.Range().Contains(address) || !ed25519.Verify(record.Key, proven(words[1], digest), signature) {
		return spec.Machine{}, refusal
	}
	record.Address = address
	return record.Machine, nil
}

// Machines implements platform.Machine.
func (m *Machine) Machines(ctx context.Context) ([]spec.Machine, error) {
	records, err := m.records.Read(ctx)
	machines := make([]spec.Machine, len(records))
	for i, r := range records {
		machines[i] = r.Value.Machine
	}
	return machines, err
}

// Release implements platform.Machine. No machine on a LAN is ever Joining or Leaving.
func (*Machine) Release(context.Context, spec.Machine) error { return errors.ErrUnsupported }

// Login implements platform.Machine. A LAN has no registry that needs one.
func (*Machine) Login(context.Context, string) (platform.Login, error) {
	return platform.Login{}, errors.ErrUnsupported
}

// Serve implements platform.Keeper.
func (m *Machine) Serve(listener net.Listener) error {
	// A port scan is not worth a line in the journal.
	server := http.Server{Handler: m.disk.handler(m.disk.identify), ReadHeaderTimeout: time.Minute, IdleTimeout: 2 * time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	return server.Serve(tls.NewListener(listener, m.tls))
}

// Mend implements platform.Keeper.
func (m *Machine) Mend(ctx context.Context, keep time.Duration) error {
	return m.disk.Mend(ctx, m.copies, spec.GroupOf(m.Name), keep)
}

// Members implements platform.Keeper.
func (m *Machine) Members(ctx context.Context) (map[firewall.Group][]netip.Prefix, error) {
	records, err := m.records.Read(ctx)
	members := map[firewall.Group][]netip.Prefix{}
	for _, r := range records {
		for _, group := range r.Value.Firewall {
			members[group] = append(members[group], r.Value.Range())
		}
	}
	return members, err
}
