// Package lead is the work of the one control-plane agent that leads: it keeps the essential
// manifests applied, signs workers' certificates, and rolls specs over the nodes.
package lead

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apps "k8s.io/api/apps/v1"
	certificates "k8s.io/api/certificates/v1"
	core "k8s.io/api/core/v1"
	rbac "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"

	"github.com/slipway/slipway/internal/agent/kube"
	"github.com/slipway/slipway/internal/agent/render"
	"github.com/slipway/slipway/internal/agent/step"
	"github.com/slipway/slipway/internal/platform"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/internal/store"
)

// Leader lasts while its agent leads and its client is good.
type Leader struct {
	// CoreDone returns nil when etcd and every API server run the published spec.
	CoreDone func(context.Context) error

	api   *kube.Client
	cloud platform.Machine

	nodes, requests, dns cache.Store
	watches              []cache.Controller
	poolSpecs            store.Reader[spec.Node]

	// What the store and the cloud last said, and when.
	specs                map[spec.Group]*spec.Node
	retiring             []string
	machines             map[string]spec.Machine
	readAt, machinesAt   time.Time
	applied              string
	appliedAt, blockedAt time.Time
}

// New starts watching the cluster, until ctx ends. wake is called when there may be work.
func New(ctx context.Context, api *kube.Client, cloud platform.Machine, wake func()) *Leader {
	l := &Leader{api: api, cloud: cloud, poolSpecs: store.Reader[spec.Node]{Store: cloud.Store(), Prefix: spec.PoolSpecPrefix, Name: spec.SpecObject}}
	l.watches = make([]cache.Controller, 3)
	l.nodes, l.watches[0] = kube.Watch(ctx, api.Nodes.GetClient(), "nodes", &core.Node{}, fields.Everything(), wake)
	l.requests, l.watches[1] = kube.Watch(ctx, api.Requests.GetClient(), "certificatesigningrequests",
		&certificates.CertificateSigningRequest{}, fields.OneTermEqualSelector("spec.signerName", kube.Signer), wake)
	l.dns, l.watches[2] = kube.Watch(ctx, api.API(apps.SchemeGroupVersion), "deployments", &apps.Deployment{},
		fields.SelectorFromSet(fields.Set{"metadata.namespace": "kube-system", "metadata.name": "coredns"}), wake)
	return l
}

// Pass does what there is to do now. The summary is nil if the nodes are not known.
func (l *Leader) Pass(ctx context.Context, n *spec.Node) (*spec.Summary, error) {
	if slices.ContainsFunc(l.watches, func(w cache.Controller) bool { return !w.HasSynced() }) {
		return nil, step.Wait("reading the nodes")
	}
	var nodes []*core.Node
	for _, object := range l.nodes.List() {
		nodes = append(nodes, object.(*core.Node))
	}
	slices.SortFunc(nodes, func(a, b *core.Node) int { return strings.Compare(a.Name, b.Name) })

	signErr := step.At(l.sign(ctx, n), "signing workers' certificates")
	applyErr := step.At(l.apply(ctx, n, len(nodes)), "applying manifests")
	if err := l.read(ctx, n, nodes); err != nil {
		return nil, step.At(err, "reading the store and the cloud")
	}
	summary, rollErr := l.roll(ctx, n, nodes)
	return summary, cmp.Or(applyErr, signErr, rollErr, l.dnsReady(n))
}

func (l *Leader) read(ctx context.Context, n *spec.Node, nodes []*core.Node) error {
	if s := l.cloud.Store(); time.Since(l.readAt) >= s.Interval() {
		pools, err := l.poolSpecs.Read(ctx)
		markers, listErr := s.List(ctx, spec.RetirePrefix)
		if err := errors.Join(err, listErr); err != nil {
			return err
		}
		l.specs, l.retiring, l.readAt = map[spec.Group]*spec.Node{}, nil, time.Now()
		for _, pool := range pools {
			l.specs[pool.Value.Group] = pool.Value
		}
		for _, o := range markers {
			l.retiring = append(l.retiring, strings.TrimPrefix(o.Key, spec.RetirePrefix))
		}
	}
	l.specs[n.Group] = n
	// A node is taken for gone only by a list that is newer than it.
	newcomer := slices.ContainsFunc(nodes, func(node *core.Node) bool { return l.machines[node.Name].Name == "" && managed(node) })
	if age := time.Since(l.machinesAt); age < 20*time.Second && (!newcomer || age < l.cloud.Store().Interval()) {
		return nil
	}
	machines, err := l.cloud.Machines(ctx)
	if err != nil {
		return err
	}
	l.machines, l.machinesAt = map[string]spec.Machine{}, time.Now()
	for _, m := range machines {
		l.machines[m.Name] = m
	}
	for _, node := range nodes {
		if _, exists := l.machines[node.Name]; !exists && managed(node) && !alive(node) {
			err = errors.Join(err, l.delete(ctx, node))
		}
	}
	return err
}

// apply runs when its input changes, and now and then to put back what someone removed.
func (l *Leader) apply(ctx context.Context, n *spec.Node, nodes int) error {
	replicas := 2 + nodes/50
	if nodes == 1 {
		replicas = 1
	}
	manifests := render.Manifests(n, replicas)
	// The cloud's controller must not be newer than any API server.
	var cloudErr error
	if key := fmt.Sprint(n.Revision, replicas); key == l.applied && time.Since(l.appliedAt) < 10*time.Minute {
		return nil
	} else if len(n.Cloud.Manifests) > 0 {
		if cloudErr = l.CoreDone(ctx); cloudErr == nil {
			manifests = append(manifests, n.Cloud.Manifests...)
		}
	}
	if err := cmp.Or(l.api.Apply(ctx, manifests...), cloudErr); err != nil {
		return err
	}
	var bindings rbac.ClusterRoleBindingList
	api, wanted := l.api.API(rbac.SchemeGroupVersion), render.Bindings(n)
	err := api.Get().Resource("clusterrolebindings").Param("labelSelector", render.BindingLabel).Do(ctx).Into(&bindings)
	for _, b := range bindings.Items {
		if !slices.ContainsFunc(wanted, func(w rbac.ClusterRoleBinding) bool { return w.Name == b.Name }) {
			err = errors.Join(err, api.Delete().Resource("clusterrolebindings").Name(b.Name).Do(ctx).Error())
		}
	}
	if err == nil {
		l.applied, l.appliedAt = fmt.Sprint(n.Revision, replicas), time.Now()
	}
	return err
}

func (l *Leader) dnsReady(n *spec.Node) error {
	for _, object := range l.dns.List() {
		d := object.(*apps.Deployment)
		if s := d.Status; s.ObservedGeneration == d.Generation && s.AvailableReplicas > 0 && s.UpdatedReplicas == s.Replicas {
			return nil
		}
	}
	if !n.Network.Managed() {
		return nil // it starts when the user's CNI does
	}
	return step.Wait("waiting for cluster DNS")
}
