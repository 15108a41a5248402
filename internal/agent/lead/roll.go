package lead

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	core "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/agent/kube"
	"github.com/slipway/slipway/internal/agent/step"
	"github.com/slipway/slipway/internal/spec"
)

// cordoned marks a node that is being drained with who cordoned it, so that no cordon of the user's is lifted.
const cordoned = "slipway.io/cordoned"

// blockedLimit is how long disruption budgets may hold up drains before the update fails.
const blockedLimit = 5 * time.Minute

func readiness(node *core.Node) core.ConditionStatus {
	for _, c := range node.Status.Conditions {
		if c.Type == core.NodeReady {
			return c.Status
		}
	}
	return core.ConditionUnknown
}

// alive reports whether the node's kubelet is heard from.
func alive(node *core.Node) bool { return readiness(node) != core.ConditionUnknown }

// usable reports whether the node takes pods, or would if it had the user's CNI.
func usable(node *core.Node, n *spec.Node) bool {
	if !n.Network.Managed() {
		return alive(node)
	}
	return readiness(node) == core.ConditionTrue && !slices.ContainsFunc(node.Spec.Taints, func(t core.Taint) bool {
		return t.Key == core.TaintNodeNotReady || t.Key == core.TaintNodeUnreachable || t.Key == "node.cloudprovider.kubernetes.io/uninitialized" ||
			t.Key == core.TaintNodeUnschedulable && !node.Spec.Unschedulable
	})
}

// inFlight reports whether the node is out of service for a change.
func inFlight(node *core.Node) bool {
	return node.Annotations[kube.Granted] != "" || node.Annotations[cordoned] != ""
}

// needsDrain reports whether pods must leave before the node takes up a spec.
func needsDrain(node *core.Node, n *spec.Node) bool {
	info := node.Status.NodeInfo
	return spec.Minor(info.KubeletVersion) != spec.Minor(n.Versions.Kubernetes) || kube.Release(info.ContainerRuntimeVersion) != n.Versions.Containerd
}

// roller is one pass over the nodes.
type roller struct {
	*Leader
	// lone says that there is nowhere to drain to.
	lone bool
	// mayStart says whether a node that is in service may be taken out now.
	mayStart func() error
}

// roll moves the control plane's nodes to their spec, then the pools', and retires those that are to leave.
func (l *Leader) roll(ctx context.Context, own *spec.Node, nodes []*core.Node) (*spec.Summary, error) {
	summary := &spec.Summary{Groups: map[spec.Group]spec.GroupSummary{}}
	staying, leaving, present := map[spec.Group][]*core.Node{}, map[spec.Group][]*core.Node{}, map[string]bool{}
	for _, node := range nodes {
		group, boot := spec.GroupOf(node.Name), node.Name+"/"+node.Status.NodeInfo.BootID
		present[node.Name], present[boot] = true, true
		if slices.Contains(l.retiring, boot) || l.machines[node.Name].Leaving {
			leaving[group] = append(leaving[group], node)
		} else if group != own.Group || spec.Listed(own.APIServers, node.Name) {
			staying[group] = append(staying[group], node)
		}
	}
	for _, marker := range l.retiring {
		if _, boot, _ := strings.Cut(marker, "/"); !present[marker] {
			summary.Retired = append(summary.Retired, boot)
		}
	}
	var errs []error
	for _, node := range nodes {
		if m := l.machines[node.Name]; m.Joining && usable(node, own) {
			errs = append(errs, step.At(l.cloud.Release(ctx, m), "releasing %s", m.Name))
			m.Joining = false
			l.machines[m.Name] = m
		}
	}
	for name, m := range l.machines {
		if m.Leaving && !present[name] {
			errs = append(errs, step.At(l.cloud.Release(ctx, m), "releasing %s", name))
			delete(l.machines, name)
		}
	}

	r := roller{l, len(nodes) == 1, sync.OnceValue(func() error { return l.CoreDone(ctx) })}
	for _, group := range slices.Sorted(maps.Keys(leaving)) {
		errs = append(errs, r.retire(ctx, leaving[group], cmp.Or(l.specs[group], own))...)
	}
	pools := slices.DeleteFunc(slices.Sorted(maps.Keys(l.specs)), spec.Group.Core)
	for _, group := range append([]spec.Group{own.Group}, pools...) {
		counts, groupErrs := r.group(ctx, staying[group], l.specs[group])
		if summary.Groups[group], errs = counts, append(errs, groupErrs...); group == own.Group && counts.Behind > 0 {
			r.mayStart = func() error { return step.Wait("waiting for the control plane's nodes") }
		}
	}
	return summary, l.worst(errs)
}

// worst picks the error to report: one with a cause before a mere wait.
func (l *Leader) worst(errs []error) error {
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	blocked := slices.IndexFunc(errs, func(err error) bool { return errors.Is(err, errBudget) })
	if blocked < 0 {
		l.blockedAt = time.Time{}
		if i := slices.IndexFunc(errs, func(err error) bool { return errors.Unwrap(err) != nil }); i >= 0 {
			return errs[i]
		}
		return cmp.Or(errs...)
	}
	if l.blockedAt.IsZero() {
		l.blockedAt = time.Now()
	}
	e, _ := errors.AsType[*step.Error](errs[blocked])
	e.Failed = time.Since(l.blockedAt) > blockedLimit
	return e
}

func (r roller) group(ctx context.Context, nodes []*core.Node, n *spec.Node) (spec.GroupSummary, []error) {
	counts, room := spec.GroupSummary{Spec: n.Revision}, n.Kubelet.Unavailable
	for _, node := range nodes {
		if inFlight(node) {
			room--
		}
	}
	var errs []error
	for _, node := range nodes {
		var err error
		current := node.Annotations[kube.Applied] == n.Revision
		switch {
		case !shaped(node, n.Kubelet):
			err = step.At(settled(r.shape(ctx, node, n.Kubelet)), "labelling %s", node.Name)
		case inFlight(node):
			err = r.advance(ctx, node, n)
		case !usable(node, n):
			// It is starting or broken, and takes up the spec by itself.
			counts.Down = append(counts.Down, node.Name)
			continue
		case current:
			counts.Ready++
			continue
		case room > 0:
			if err = r.mayStart(); err == nil {
				room, err = room-1, r.advance(ctx, node, n)
			}
		}
		counts.Behind++
		errs = append(errs, err)
	}
	return counts, errs
}

// advance takes one node a step on: drain, grant, wait, and return to service.
func (r roller) advance(ctx context.Context, node *core.Node, n *spec.Node) error {
	var err error
	switch granted := node.Annotations[kube.Granted]; {
	case granted != n.Revision:
		if needsDrain(node, n) && !r.lone {
			if node, err = r.drain(ctx, node); err != nil {
				return err
			}
		}
		_, err = r.api.Patch(ctx, node, map[string]*string{kube.Granted: &n.Revision, kube.Applied: nil})
	case node.Annotations[kube.Applied] == n.Revision && usable(node, n):
		_, err = r.api.Patch(ctx, node, map[string]*string{kube.Granted: nil, cordoned: nil}, func(p *kube.NodePatch) {
			if node.Annotations[cordoned] == "slipway" {
				p.Spec.Unschedulable = new(false)
			}
		})
	}
	return cmp.Or(step.At(settled(err), "updating %s", node.Name), step.Wait("updating %s", node.Name))
}

// retire cordons all the nodes first, so that no pod is moved twice.
func (r roller) retire(ctx context.Context, nodes []*core.Node, n *spec.Node) []error {
	var errs []error
	for i, node := range nodes {
		var err error
		if i >= n.Kubelet.Unavailable {
			_, err = r.cordon(ctx, node)
		} else if node, err = r.drain(ctx, node); err == nil {
			err = r.delete(ctx, node)
		}
		errs = append(errs, step.At(err, "retiring %s", nodes[i].Name))
	}
	return errs
}
