package oci

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/oracle/oci-go-sdk/v65/common"
	"github.com/oracle/oci-go-sdk/v65/common/auth"

	"github.com/slipway/slipway/internal/platform"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
	"github.com/slipway/slipway/internal/volume"
)

type machine struct {
	objects
	boot   spec.Boot
	volume volume.Etcd
	roots  roots

	mu          sync.Mutex
	principal   common.KeyProvider
	principalAt time.Time
}

// tokenPause is the least time between two tokens that denials ask for.
var tokenPause = 20 * time.Second

// Connect returns OCI as the instance that this runs on sees it. It calls nothing yet.
func Connect(storeURL *url.URL, boot spec.Boot) (platform.Machine, error) {
	bucket, err := ParseBucket(storeURL)
	return newMachine(bucket, boot, newHTTPClient()), err
}

func newMachine(bucket Bucket, boot spec.Boot, web *http.Client) *machine {
	m := &machine{boot: boot}
	m.client = client{bucket, web, m.instancePrincipal}
	return m
}

func (m *machine) instancePrincipal(denied bool) (common.KeyProvider, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.principal == nil || denied && time.Since(m.principalAt) >= tokenPause {
		// The SDK's own client for the metadata service has no time limit.
		brief := &http.Client{Transport: m.http.Transport, Timeout: 30 * time.Second}
		principal, err := auth.InstancePrincipalConfigurationProviderWithCustomClient(
			func(common.HTTPRequestDispatcher) (common.HTTPRequestDispatcher, error) { return brief, nil })
		if err != nil {
			return nil, err
		}
		m.principal, m.principalAt = principal, time.Now()
	}
	return m.principal, nil
}

func (m *machine) Store() store.Store { return m.objects }

// metadata returns a document of the instance metadata service.
func (m *machine) metadata(ctx context.Context, path string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://169.254.169.254/opc/v2/"+path, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer Oracle")
	resp, err := m.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", req.URL, resp.Status)
	}
	return io.ReadAll(resp.Body)
}

func (m *machine) Self(ctx context.Context) (spec.Machine, error) {
	id, idErr := m.metadata(ctx, "instance/id")
	text, err := m.metadata(ctx, "vnics/")
	if err := errors.Join(idErr, err); err != nil {
		return spec.Machine{}, err
	}
	// The primary comes first.
	var vnics []struct{ PrivateIP netip.Addr }
	if err := json.Unmarshal(text, &vnics); err != nil || len(vnics) == 0 {
		return spec.Machine{}, errors.Join(errors.New("the metadata service lists no VNIC"), err)
	}
	self := machineOf(string(id), m.boot.Group, m.boot.Name)
	self.Address = vnics[0].PrivateIP
	return self, nil
}

// machineOf describes an instance, but for its address. A pool's machines are named after the random end of their ids.
func machineOf(id string, group spec.Group, name string) spec.Machine {
	if name == "" {
		name = string(group) + "-" + id[max(len(id)-12, 0):]
	}
	// The autoscaler knows an instance only by its bare id.
	return spec.Machine{Name: name, ID: id, Principal: id, ProviderID: id}
}

// identify describes an instance, and reports whether it is a machine of the cluster.
func (c client) identify(i item) (spec.Machine, bool) {
	group, _ := i.DefinedTags[c.Name][GroupTag].(string)
	described := machineOf(i.ID, spec.Group(group), i.FreeformTags[MachineTag])
	return described, group != "" && !i.gone() && string(spec.GroupOf(described.Name)) == group
}

func (m *machine) Machines(ctx context.Context) ([]spec.Machine, error) {
	instances, err := list[item](ctx, m.client, m.core("instances"))
	if err != nil {
		return nil, err
	}
	held, err := m.held(ctx)
	var machines []spec.Machine
	for _, instance := range instances {
		if described, ours := m.identify(instance); ours {
			described.Leaving = held[instance.ID] != ""
			machines = append(machines, described)
		}
	}
	return machines, err
}

func (m *machine) Release(ctx context.Context, done spec.Machine) error {
	held, err := m.held(ctx)
	if err != nil || held[done.ID] == "" || !done.Leaving {
		return err
	}
	_, err = m.call(ctx, http.MethodPost, m.core("instancePools/"+held[done.ID]+"/actions/terminationProceed"), map[string]string{"instanceId": done.ID}, nil)
	return err
}

func (m *machine) MountVolume(ctx context.Context, dir string) error {
	device, err := filepath.EvalSymlinks(EtcdDevice)
	if err != nil {
		return fmt.Errorf("%s is not attached yet", EtcdDevice)
	}
	// A SCSI disk shows that it has grown only when it is asked. Other disks have no such file.
	_ = os.WriteFile("/sys/class/block/"+filepath.Base(device)+"/device/rescan", []byte("1"), 0o200)
	return m.volume.Mount(ctx, device, dir)
}

func (*machine) Login(context.Context, string) (platform.Login, error) {
	return platform.Login{}, errors.ErrUnsupported
}
