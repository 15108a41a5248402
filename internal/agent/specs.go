package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"syscall"
	"time"

	"github.com/slipway/slipway/internal/agent/install"
	"github.com/slipway/slipway/internal/agent/render"
	"github.com/slipway/slipway/internal/agent/service"
	"github.com/slipway/slipway/internal/agent/step"
	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/platform"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

const knownPath = service.StateDir + "/known.json"

// known is what the agent last learnt from outside. It is kept on disk, so that certificates
// are renewed after a reboot with the store out of reach.
type known struct {
	Self spec.Machine `json:"self"`
	Spec *spec.Node   `json:"spec"`
	// Endpoint is the balancer's name.
	Endpoint string `json:"endpoint,omitempty"`
}

// specs is the part that follows the published spec, and replaces the agent when that names another.
type specs struct {
	*Agent
	digest string
	// identified says that the cloud has been asked, since the agent started, who this machine is.
	identified bool
	readAt     time.Time
	revision   string
	err        error
}

func newSpecs(a *Agent) (*specs, error) {
	digest, err := install.Digest("/proc/self/exe")
	var k known
	if data, readErr := os.ReadFile(knownPath); readErr == nil && json.Unmarshal(data, &k) == nil {
		a.known.Store(&k)
	}
	return &specs{Agent: a, digest: digest}, err
}

func (s *specs) pass(ctx context.Context, _ spec.PartName) (string, error) {
	if s.moved(ctx) || s.due() {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
		defer cancel()
		s.err, s.readAt = s.read(ctx), time.Now()
	}
	return s.revision, s.err
}

// moved reports whether DHCP has given a machine on a LAN another address, and if so has it ask again who it is.
func (s *specs) moved(ctx context.Context) bool {
	if _, onLAN := s.cloud.(platform.Keeper); !onLAN || !s.identified {
		return false
	}
	self, err := s.cloud.Self(ctx)
	s.identified = err != nil || self == s.known.Load().Self
	return !s.identified
}

// due keeps an idle worker from the store: it reads only when it is granted a spec, or in trouble.
func (s *specs) due() bool {
	age, granted := time.Since(s.readAt), s.granted.Load()
	switch interval := s.cloud.Store().Interval(); {
	case s.revision == "" || s.err != nil || granted != nil && *granted != "" && *granted != s.revision:
		return age >= interval/10
	case s.group.Core():
		return age >= interval*9/10
	default:
		return s.get(spec.NodePart).Step != "" && age >= 3*interval
	}
}

func (s *specs) read(ctx context.Context) (err error) {
	var k known
	if old := s.known.Load(); old != nil {
		k = *old
	}
	if !s.identified {
		if k.Self, err = s.cloud.Self(ctx); err != nil {
			return step.At(err, "asking the cloud who it is")
		}
		s.identified = true
		s.known.Store(new(k))
	}
	n, err := s.published(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return step.Wait("waiting for its spec")
	} else if err != nil {
		return step.At(err, "reading its spec")
	}
	if s.group == spec.ControlPlaneGroup {
		if endpoint, err := store.ReadJSON[spec.Endpoint](ctx, s.cloud.Store(), spec.EndpointKey); err == nil {
			k.Endpoint = endpoint.Host
		} else if !errors.Is(err, fs.ErrNotExist) {
			return step.At(err, "reading its spec")
		}
	}
	if old := s.known.Load(); old.Spec != nil && old.Spec.Revision == n.Revision && old.Endpoint == k.Endpoint {
		return nil
	}
	k.Spec = n
	if err := service.WriteFile(knownPath, render.Quote(k)); err != nil {
		return step.At(err, "saving its spec")
	}
	s.known.Store(&k)
	s.wake()
	return nil
}

// published returns the spec if this is the agent that it names, and otherwise becomes that agent.
func (s *specs) published(ctx context.Context) (*spec.Node, error) {
	data, err := store.Read(ctx, s.cloud.Store(), s.group.SpecKey())
	if err != nil {
		return nil, err
	}
	// These two fields keep their form in every later format.
	var head struct{ Agent, Revision string }
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, err
	}
	if s.revision = head.Revision; head.Agent != s.digest {
		return nil, step.At(s.replace(ctx, head.Agent, data), "replacing the agent")
	}
	return ParseSpec(data)
}

// ParseSpec returns a spec that this agent can work with.
func ParseSpec(data []byte) (*spec.Node, error) {
	var n spec.Node
	if err := json.Unmarshal(data, &n); err != nil {
		return nil, err
	} else if n.Format != spec.Format {
		return nil, fmt.Errorf("the spec has format %d, and this agent reads %d", n.Format, spec.Format)
	}
	return &n, nil
}

// replace returns only on failure. An agent that cannot read the spec never takes over, or no revert could reach the machine.
func (s *specs) replace(ctx context.Context, digest string, document []byte) error {
	next, key := spec.AgentPath+".next", spec.AgentKey(runtime.GOARCH)
	err := install.Verified(next, digest, key, func(w io.Writer) error { return store.Download(ctx, s.cloud.Store(), key, w) })
	if err != nil {
		return err
	}
	if _, err := command.Feed(ctx, string(document), next, "check"); err != nil {
		return step.Fail(err, "replacing the agent")
	}
	if err := errors.Join(install.Sync(next), os.Rename(next, spec.AgentPath)); err != nil {
		return err
	}
	return syscall.Exec(spec.AgentPath, os.Args, os.Environ())
}
