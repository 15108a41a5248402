package openshift

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"time"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/internal/spec"
)

const (
	ingressPath = "/apis/operator.openshift.io/v1/namespaces/openshift-ingress-operator/ingresscontrollers/default"
	monitoring  = "/api/v1/namespaces/openshift-monitoring/configmaps"
)

// Configure brings the cluster to what the stack file says, and returns the host name of the routers' balancer.
func (s Session) Configure(ctx context.Context, c Configuration) (router string, err error) {
	cluster, err := connect(c.Kubeconfig)
	if err != nil || s.Rehearsal {
		return "router.rehearsal.invalid", err
	}
	if err := s.until(ctx, 3, func() error { return cluster.get(ctx, "/version", nil) }); err != nil {
		return "", fmt.Errorf("this change needs the cluster's API: %w", err)
	}
	// While the cluster installs, its operators have yet to make some of the objects.
	for _, step := range s.steps(ctx, cluster, c, &router) {
		if err := s.until(ctx, 30, step); err != nil {
			return "", err
		}
	}
	return router, nil
}

// Configured reports whether Configure would write nothing and return the same router. A cluster that cannot be
// reached counts as configured, so that it can be previewed from anywhere, and can lose its protection when it is down.
func (s Session) Configured(ctx context.Context, c Configuration, router string) bool {
	cluster, err := connect(c.Kubeconfig)
	brief, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if err != nil || s.Rehearsal || cluster.get(brief, "/version", nil) != nil {
		return true
	}
	var now string
	cluster.readOnly = true
	return !slices.ContainsFunc(s.steps(ctx, cluster, c, &now), func(step func() error) bool { return errors.Is(step(), errWrite) }) &&
		(now == "" || now == router)
}

// steps has new nodes ready before anything is moved to them, and old pools go last.
func (s Session) steps(ctx context.Context, cluster api, c Configuration, router *string) []func() error {
	sets := c.machineSets()
	apply := func(settings []setting) (err error) {
		for _, setting := range settings {
			err = errors.Join(err, cluster.apply(ctx, setting))
		}
		return err
	}
	return []func() error{
		func() error { return apply(c.access()) },
		func() error { return cluster.scale(ctx, sets) },
		func() error { return cluster.staffed(ctx, sets) },
		func() error { return apply(c.placement()) },
		func() error { return s.placeMonitoring(ctx, cluster, c) },
		func() error { return cluster.prune(ctx, sets) },
		func() (err error) { *router, err = cluster.router(ctx); return err },
	}
}

func (a api) router(ctx context.Context) (string, error) {
	var service core.Service
	if err := a.get(ctx, "/api/v1/namespaces/openshift-ingress/services/router-default", &service); err != nil {
		return "", err
	}
	for _, address := range service.Status.LoadBalancer.Ingress {
		if address.Hostname != "" {
			return address.Hostname, nil
		}
	}
	return "", errors.New("the service router-default in openshift-ingress has no load balancer yet")
}

func ingressRanges(ranges []string) string {
	return `{"spec": {"endpointPublishingStrategy": {"loadBalancer": {"allowedSourceRanges": ` + encode(ranges) + `}}}}`
}

func (c Configuration) access() []setting {
	keys := map[string][]byte{"aws_access_key_id": []byte(c.Keys.ID), "aws_secret_access_key": []byte(c.Keys.Secret)}
	settings := []setting{
		{ingressPath, "ranges", ingressRanges(c.IngressFrom)},
		{"/api/v1/namespaces/kube-system/secrets/aws-creds", "keys", `{"data": ` + encode(keys) + `}`},
	}
	if c.Airgapped {
		settings = append(settings, setting{"/apis/config.openshift.io/v1/operatorhubs/cluster", "sources", `{"spec": {"disableAllDefaultSources": true}}`})
	}
	return settings
}

// scheduling keeps pods on infra nodes. Its zero value, in a merge patch, lets them go anywhere again.
type scheduling struct {
	NodeSelector map[string]string `json:"nodeSelector"`
	Tolerations  []core.Toleration `json:"tolerations"`
}

func (c Configuration) infra() (s scheduling) {
	for _, name := range slices.Sorted(maps.Keys(c.Pools)) {
		if pool := c.Pools[name]; pool.Infra() {
			s.NodeSelector = map[string]string{InfraRole: ""}
			for _, taint := range pool.Taints {
				s.Tolerations = append(s.Tolerations, core.Toleration{Key: taint.Key, Operator: core.TolerationOpExists, Effect: taint.Effect})
			}
		}
	}
	return s
}

func (c Configuration) placement() []setting {
	infra, routers, workers := c.infra(), "null", 0
	if infra.NodeSelector != nil {
		routers = `{"nodeSelector": {"matchLabels": ` + encode(infra.NodeSelector) + `}, "tolerations": ` + encode(infra.Tolerations) + `}`
	}
	for _, pool := range c.Pools {
		workers += pool.Count
	}
	return []setting{
		{"/apis/config.openshift.io/v1/schedulers/cluster", "placement", fmt.Sprintf(`{"spec": {"mastersSchedulable": %t}}`, workers == 0)},
		{ingressPath, "placement", `{"spec": {"nodePlacement": ` + routers + `}}`},
		{"/apis/imageregistry.operator.openshift.io/v1/configs/cluster", "placement", `{"spec": ` + encode(infra) + `}`},
	}
}

// placeMonitoring writes the monitoring stack's config, which is one text, unless an administrator has.
func (s Session) placeMonitoring(ctx context.Context, cluster api, c Configuration) error {
	const name, key, annotation = "cluster-monitoring-config", "config.yaml", "slipway.io/placement"
	parts := map[string]scheduling{}
	if infra := c.infra(); infra.NodeSelector != nil {
		for _, part := range []string{
			"alertmanagerMain", "kubeStateMetrics", "metricsServer", "monitoringPlugin", "openshiftStateMetrics",
			"prometheusK8s", "prometheusOperator", "telemeterClient", "thanosQuerier",
		} {
			parts[part] = infra
		}
	}
	text, _ := yaml.Marshal(parts) // plain data always marshals
	want := core.ConfigMap{
		ObjectMeta: meta.ObjectMeta{Name: name, Annotations: map[string]string{annotation: spec.Digest(text)}}, Data: map[string]string{key: string(text)},
	}
	var found core.ConfigMap
	err := cluster.get(ctx, monitoring+"/"+name, &found)
	written := found.Annotations[annotation]
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case written == spec.Digest(text) || written == "" && len(parts) == 0:
		return nil
	case err != nil:
		return cluster.send(ctx, http.MethodPost, monitoring, encode(want), nil)
	case written != spec.Digest([]byte(found.Data[key])):
		s.Warn("the ConfigMap " + name + " in openshift-monitoring has been edited, so it is left alone: make its node selectors fit the infra pools yourself")
		want.Data = nil
	}
	want.ResourceVersion = found.ResourceVersion
	return cluster.send(ctx, http.MethodPatch, monitoring+"/"+name, encode(want), nil)
}
