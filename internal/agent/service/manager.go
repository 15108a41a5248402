package service

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"github.com/slipway/slipway/internal/agent/step"
	"github.com/slipway/slipway/internal/command"
)

// StateDir holds what the agent remembers.
const StateDir = "/var/lib/slipway"

const (
	// brokenAfter is how long a service must be unhealthy before it may be changed without leave.
	brokenAfter = 30 * time.Second
	// crashes is how many restarts in a row are taken for a failure.
	crashes = 3
)

// Manager converges services. Each service is to be converged by one goroutine only.
type Manager struct {
	sick sync.Map // service name to *sickness
}

type sickness struct {
	since, looked time.Time
	restarts      int
	err           error
}

func recordPath(name string) string { return filepath.Join(StateDir, "services", name) }

func applied(name string) (r record) {
	if data, err := os.ReadFile(recordPath(name)); err == nil {
		_ = json.Unmarshal(data, &r) // without a record the service is started afresh
	}
	return r
}

// Versions returns the version that each service was last started with.
func Versions() map[string]string {
	versions := map[string]string{}
	records, _ := os.ReadDir(recordPath("")) // none at first
	for _, r := range records {
		if version := applied(r.Name()).Version; version != "" {
			versions[r.Name()] = version
		}
	}
	return versions
}

// Converge returns nil when the services run as described and are healthy.
// Before it restarts one that works, it asks leave, and returns leave's error.
func (m *Manager) Converge(ctx context.Context, leave func() error, services ...Service) error {
	var changed []Service
	for _, s := range services {
		old, now := applied(s.Name), s.record()
		if old == now {
			continue
		}
		changed = append(changed, s)
		if old.Fingerprint == "" || old.Epoch != now.Epoch {
			continue
		}
		sickErr := m.check(ctx, s)
		if sick, ok := m.sick.Load(s.Name); ok && time.Since(sick.(*sickness).since) > brokenAfter {
			continue
		}
		if err := leave(); err != nil {
			if sickErr != nil {
				return step.Wait("waiting for %s", s.Name) // its failure is that of an earlier spec
			}
			return err
		}
	}
	if err := m.apply(ctx, changed); err != nil {
		return step.At(err, "starting %s", changed[0].Name)
	}
	for _, s := range services {
		if err := m.check(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// apply writes the record last, so whatever a kill interrupts is done again.
func (m *Manager) apply(ctx context.Context, services []Service) error {
	var units []string
	var errs []error
	for _, s := range services {
		step.Announce(ctx, "starting %s %s", s.Name, s.Version)
		m.sick.Delete(s.Name)
		if marker, ok := strings.CutPrefix(s.Health, "file://"); ok {
			errs = append(errs, os.RemoveAll(marker))
		}
		// In order, so that a static pod's manifest in /etc/slipway/pods follows the files that it mounts.
		for _, path := range slices.Sorted(maps.Keys(s.Files)) {
			errs = append(errs, WriteFile(path, s.Files[path]))
		}
		if len(s.Command) > 0 {
			units = append(units, s.Name+".service")
			errs = append(errs, WriteFile("/etc/systemd/system/"+s.Name+".service", s.Unit()))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	for _, verb := range []string{"enable", "restart"} { // the first reloads the units
		if err := systemctl(ctx, verb, units...); err != nil {
			return err
		}
	}
	for _, s := range services {
		data, _ := json.Marshal(s.record()) // plain data always marshals
		errs = append(errs, WriteFile(recordPath(s.Name), string(data)))
	}
	return errors.Join(errs...)
}

func systemctl(ctx context.Context, verb string, units ...string) error {
	if len(units) == 0 {
		return nil
	}
	_, err := command.Run(ctx, append([]string{"systemctl", verb}, units...)...)
	return err
}

// Installed reports whether a service has been started, and not been stopped for good.
func Installed(name string) bool { return applied(name) != record{} }

func installed(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !Installed(name) })
}

// Stop stops services for good, through a reboot too. Converge starts them again without asking leave.
func Stop(ctx context.Context, names ...string) error {
	names = installed(names)
	for _, verb := range []string{"disable", "stop"} {
		if err := systemctl(ctx, verb, names...); err != nil {
			return err
		}
	}
	var errs []error
	for _, name := range names {
		errs = append(errs, os.Remove(recordPath(name)))
	}
	return errors.Join(errs...)
}

// Pause stops services until the next Converge, which starts them as they were.
func Pause(ctx context.Context, names ...string) error {
	return systemctl(ctx, "stop", installed(names)...)
}

// Restart restarts those of the services that are running.
func Restart(ctx context.Context, names ...string) error {
	return systemctl(ctx, "try-restart", installed(names)...)
}

// WriteFile gives a file that only root can read its content, whole or not at all, unless it has it.
func WriteFile(path, content string) error {
	if old, err := os.ReadFile(path); err == nil && string(old) == content {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	mode := fs.FileMode(0o600)
	if strings.HasSuffix(path, ".service") {
		mode = 0o644 // systemd shows units to everyone anyway, and warns otherwise
	}
	return renameio.WriteFile(path, []byte(content), mode, renameio.WithTempDir(filepath.Dir(path)))
}
