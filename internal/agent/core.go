package agent

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/agent/leaf"
	"github.com/slipway/slipway/internal/agent/render"
	"github.com/slipway/slipway/internal/agent/service"
	"github.com/slipway/slipway/internal/agent/step"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

// coreParts runs the etcd part and then the control-plane part, in one loop because a restore stops both.
type coreParts struct {
	*Agent
	// backupKeys were read from the store for the revision keysFor.
	backupKeys []string
	keysFor    string
}

func (c *coreParts) pass(ctx context.Context, m render.Machine) error {
	ticket := c.core.Ticket()
	etcdCtx := c.announcing(ctx, spec.EtcdPart, m.Revision)
	etcdErr := c.prepare(etcdCtx, m)
	apiErr := etcdErr
	if etcdErr == nil && m.RunsEtcd() {
		// While etcd only waits for its turn, the API server beside it is still looked after.
		if etcdErr = c.core.Converge(etcdCtx, m); etcdErr != nil && m.EtcdMember().Healthy(ctx) != nil {
			apiErr = step.Wait("waiting for etcd")
		}
	}
	c.set(step.Progress(spec.EtcdPart, m.Revision, etcdErr))
	if m.ControlPlane != nil {
		if apiErr == nil {
			apiErr = c.controlPlane(c.announcing(ctx, spec.ControlPlanePart, m.Revision), m)
		}
		c.set(step.Progress(spec.ControlPlanePart, m.Revision, apiErr))
	}
	if (ticket == nil) != (c.core.Ticket() == nil) {
		c.wake()
	}
	return cmp.Or(etcdErr, apiErr)
}

// prepare does what both parts need. Certificates come first, and need nothing from outside.
func (c *coreParts) prepare(ctx context.Context, m render.Machine) error {
	if err := c.renew(ctx, m); err != nil {
		return step.At(err, "renewing its certificates")
	}
	var services []service.Service
	members := m.APIServers
	if m.ControlPlane != nil {
		services = append(m.Controllers(), m.APIServer(nil))
	}
	if m.RunsEtcd() {
		services, members = append(services, m.EtcdMember()), m.Etcd.Members
		if err := c.cloud.MountVolume(ctx, spec.EtcdVolumePath); err != nil {
			return step.At(err, "mounting the etcd volume")
		}
	}
	if !spec.Listed(members, m.Self.Name) {
		return cmp.Or(step.At(c.core.Leave(ctx, m), "leaving"), step.Wait("not listed in the spec"))
	}
	if err := c.install(ctx, m, services...); err != nil {
		return err
	}
	return c.core.Restore(ctx, m)
}

func (a *Agent) install(ctx context.Context, m render.Machine, services ...service.Service) error {
	// So nothing listens before there is a firewall, and no download is under way that it would take for a stranger's.
	if m.LAN != nil && !service.Installed(render.FirewallService) {
		return step.Wait("waiting for its firewall")
	}
	return a.installer.Install(ctx, m.Mirror.Files, render.Artifacts(services...)...)
}

func due(c render.Certificate) bool {
	data, _ := os.ReadFile(c.Path) // then it does not parse
	held, err := leaf.Parse(data)
	return err != nil || c.Due(held, c.Issuer, time.Now())
}

// keep puts a certificate with its key in place.
func keep(ctx context.Context, c render.Certificate, pair []byte) error {
	return cmp.Or(service.WriteFile(c.Path, string(pair)), service.Restart(ctx, c.Restart...))
}

func (c *coreParts) renew(ctx context.Context, m render.Machine) error {
	endpoint := c.known.Load().Endpoint
	for _, certificate := range m.CoreCertificates(endpoint) {
		if !due(certificate) {
			continue
		}
		pair, err := certificate.Issue(certificate.Issuer, time.Now())
		if err == nil {
			err = keep(ctx, certificate, pair)
		}
		if err != nil {
			return err
		}
		defer c.wake()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endpoint = endpoint
	return nil
}

func (c *coreParts) controlPlane(ctx context.Context, m render.Machine) error {
	if c.keysFor != m.Revision {
		keys, err := backupKeys(ctx, c.cloud.Store(), m.Keys.Encryption)
		if err != nil {
			return step.At(err, "storing the key that backups need")
		}
		c.backupKeys, c.keysFor = keys, m.Revision
	}
	turn := func() error { return c.core.TakeTurn(ctx, m, spec.ControlPlanePart) }
	api := m.APIServer(c.backupKeys)
	// An API server gives up after some time without etcd, and would be taken for broken.
	if !m.RunsEtcd() && api.Healthy(ctx) != nil {
		if err := c.core.Reachable(ctx, m); err != nil {
			return step.Wait("waiting for etcd")
		}
	}
	if err := c.services.Converge(ctx, turn, api); err != nil {
		return err
	}
	if err := c.services.Converge(ctx, turn, m.Controllers()...); err != nil {
		return err
	}
	return cmp.Or(c.core.EndTurn(ctx, m, spec.ControlPlanePart), c.prune(append(m.Controllers(), api)...))
}

// prune frees the disk of versions that nothing runs any more.
func (a *Agent) prune(services ...service.Service) error {
	return step.At(a.installer.Prune(render.Artifacts(services...)...), "deleting old versions")
}

// backupKeys puts this cluster's encryption key beside its snapshots, and returns all that are there.
func backupKeys(ctx context.Context, s store.Store, own string) ([]string, error) {
	err := s.Create(ctx, spec.BackupKeyPrefix+render.KeyName(own), strings.NewReader(own))
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	objects, err := s.List(ctx, spec.BackupKeyPrefix)
	keys := make([]string, len(objects))
	for i, o := range objects {
		key, readErr := store.Read(ctx, s, o.Key)
		keys[i], err = string(key), cmp.Or(err, readErr)
	}
	return keys, err
}

func (a *Agent) backup(ctx context.Context, m render.Machine) error {
	if !m.RunsEtcd() {
		return nil
	}
	// A snapshot that goes well is no news, and must not look like a change in a preview.
	return a.core.Backup(step.WithAnnouncer(ctx, func(string) {}), m)
}
