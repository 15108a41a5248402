package agent

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	core "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"

	"github.com/slipway/slipway/internal/agent/kube"
	"github.com/slipway/slipway/internal/agent/leaf"
	"github.com/slipway/slipway/internal/agent/proxy"
	"github.com/slipway/slipway/internal/agent/render"
	"github.com/slipway/slipway/internal/agent/service"
	"github.com/slipway/slipway/internal/agent/step"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

// nodePart makes the machine a Kubernetes node. It restarts what works only for a revision that the
// leader has granted on its Node, which is how drains and the order of an upgrade are kept.
type nodePart struct {
	*Agent
	session
	own     cache.Store
	request *joinRequest
	// missingSince is when the kubelet was first seen running with no Node.
	missingSince time.Time
	sandbox      string
}

func (n *nodePart) pass(ctx context.Context, m render.Machine) error {
	if err := cmp.Or(needNftables(ctx), service.WriteFile(proxy.BackendsPath, strings.Join(m.Backends(), "\n")+"\n")); err != nil {
		return step.At(err, "preparing the node")
	}
	// The certificate comes first: nothing else that is wrong may let it expire.
	apiErr := n.join(ctx, m)
	err := n.renew(ctx, m, render.NodeCertificate, func(watching context.Context) {
		n.own, _ = kube.Watch(watching, n.Nodes.GetClient(), "nodes", &core.Node{}, fields.OneTermEqualSelector("metadata.name", m.Self.Name), n.wake)
	})
	apiErr = cmp.Or(apiErr, err)
	node, granted := n.node(), ""
	if node != nil {
		granted = node.Annotations[kube.Granted]
	}
	if old := n.granted.Swap(&granted); old == nil || *old != granted {
		n.wake()
	}
	leave := func() error {
		if granted != m.Revision {
			return step.Wait("waiting for its turn to restart the node's services")
		}
		return nil
	}

	if err := n.install(ctx, m, append(m.Runtime(), m.Kubelets()...)...); err != nil {
		return err
	}
	if err := cmp.Or(n.services.Converge(ctx, leave, m.Runtime()...), apiErr); err != nil {
		return err
	}
	held, err := n.withinSkew(ctx, m)
	if err != nil {
		return err
	}
	if err := n.pullSandbox(ctx, m); err != nil {
		return step.At(err, "pulling the sandbox image")
	}
	if err := n.services.Converge(ctx, leave, held.Kubelets()...); err != nil {
		return err
	}
	if node == nil {
		return n.register(ctx, m)
	}
	n.missingSince = time.Time{}
	if err := n.podNetwork(ctx, m, node, leave); err != nil {
		return err
	}
	if held.Versions != m.Versions {
		return step.Wait("running Kubernetes %s until every API server is newer", held.Versions.Kubernetes)
	}
	if node.Annotations[kube.Applied] == m.Revision || granted != "" && granted != m.Revision {
		return nil
	}
	if _, err = n.Patch(ctx, node, map[string]*string{kube.Applied: &m.Revision}); apierrors.IsConflict(err) {
		return step.Wait("marking its Node")
	}
	return cmp.Or(step.At(err, "marking its Node"), n.prune(append(m.Runtime(), m.Kubelets()...)...))
}

func (n *nodePart) node() *core.Node {
	if n.own == nil {
		return nil
	}
	for _, object := range n.own.List() {
		return object.(*core.Node)
	}
	return nil
}

// withinSkew returns the machine with a kubelet no newer than the oldest API server. That matters to
// one that starts, or mends itself, in the middle of an upgrade.
func (n *nodePart) withinSkew(ctx context.Context, m render.Machine) (render.Machine, error) {
	if service.Versions()[render.KubeletService] == m.Versions.Kubernetes {
		return m, nil
	}
	ask, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	oldest, err := kube.OldestVersion(ask, m.Backends(), leaf.ClientTLS(m.Keys.Kubernetes.Trust, render.NodeCertificate))
	if err != nil || spec.Minor(oldest) >= spec.Minor(m.Versions.Kubernetes) {
		return m, step.At(err, "asking the API servers for their versions")
	}
	m.Node = new(*m.Node)
	m.Versions.Kubernetes = oldest
	return m, n.install(ctx, m, m.Kubelets()...)
}

// register waits for the Node. A kubelet makes it only when it starts, so it is started again if
// the Node has gone, as after a restore, unless the machine was retired.
func (n *nodePart) register(ctx context.Context, m render.Machine) error {
	if n.missingSince.IsZero() {
		n.missingSince = time.Now()
	}
	if time.Since(n.missingSince) > 15*time.Second {
		_, err := store.Read(ctx, n.cloud.Store(), spec.RetirePrefix+m.Self.Name+"/"+n.boot)
		if !errors.Is(err, fs.ErrNotExist) {
			return cmp.Or(step.At(err, "registering its Node"), step.Wait("retired"))
		}
		n.missingSince = time.Now()
		if err := service.Restart(ctx, render.KubeletService); err != nil {
			return err
		}
	}
	return step.Wait("registering its Node")
}

func (n *nodePart) podNetwork(ctx context.Context, m render.Machine, node *core.Node, leave func() error) error {
	if m.Network.Flannel == "" {
		return nil
	}
	if node.Spec.PodCIDR == "" { // flannel would exit, and be restarted only after ten seconds
		return step.Wait("waiting for its pod range")
	}
	if err := n.services.Converge(ctx, leave, m.Flannel(string(node.UID))); err != nil {
		return err
	}
	lease, err := os.ReadFile(render.FlannelLease)
	if err != nil {
		return err
	}
	config, err := m.CNIConfig(string(lease))
	if err != nil {
		return step.Fail(err, "setting up the pod network")
	}
	return service.WriteFile(render.CNIConfigPath, config)
}
