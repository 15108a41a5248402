//go:build e2e && slow

package addons_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/components/addons"
	h "github.com/slipway/slipway/test/harness"
	"github.com/slipway/slipway/test/mock"
)

// release is a chart with the values that Slipway gives it.
type release struct {
	Name, Namespace, Chart string
	Values                 map[string]any
}

func (r release) render(t *testing.T, values map[string]any, flags ...string) (string, error) {
	return helm(t.Context(), string(h.Must(json.Marshal(values))(t)), append([]string{
		"template", r.Name, archive(r.Chart), "--namespace", r.Namespace, "--kube-version", "1.36.3", "--values", "-", "--skip-tests",
		// With the second, the EBS chart adds its last sidecar.
		"--api-versions", "policy/v1/PodDisruptionBudget,snapshot.storage.k8s.io/v1",
	}, flags...)...)
}

// generated matches the certificates and keys that a chart makes anew each time.
var generated = regexp.MustCompile(`LS0tLS1CRUdJTi[A-Za-z0-9+/=]+`)

// unused returns the paths of the values whose change leaves what the chart renders as it was.
// checked holds those that other stacks have shown to be used.
func (r release) unused(t *testing.T, checked map[string]bool) (paths []string) {
	render := func() string {
		text, err := r.render(t, r.Values, "--skip-schema-validation")
		return generated.ReplaceAllString(fmt.Sprint(text, err), "")
	}
	base := render()
	if render() != base {
		t.Fatalf("%s renders differently each time, so every value would seem used", r.Name)
	}
	var walk func(path string, values map[string]any)
	walk = func(path string, values map[string]any) {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			value, at := values[key], path+"."+key
			if inner, isMap := value.(map[string]any); isMap {
				walk(at, inner)
			} else if !checked[at] {
				values[key] = another(value)
				if checked[at] = render() != base; !checked[at] {
					paths = append(paths, at)
				}
				values[key] = value
			}
		}
	}
	walk(r.Name, r.Values)
	return paths
}

func another(value any) any {
	switch v := value.(type) {
	case bool:
		return !v
	case float64:
		return v + 1
	case []any:
		if len(v) > 0 {
			return append(slices.Clone(v), v[0])
		}
		return []any{map[string]any{"key": "another"}}
	}
	return fmt.Sprint(value, "0")
}

// documents returns a chart's objects. Those with no namespace get the release's, as Helm gives them.
func documents(t *testing.T, text, namespace string) (objects []map[string]any) {
	for _, document := range regexp.MustCompile(`(?m)^---.*$`).Split(text, -1) {
		var object map[string]any
		if h.Check(t, yaml.Unmarshal([]byte(document), &object)); object != nil {
			if metadata := object["metadata"].(map[string]any); metadata["namespace"] == nil {
				metadata["namespace"] = namespace
			}
			objects = append(objects, object)
		}
	}
	return objects
}

func apply(t *testing.T, c h.Cluster, objects []map[string]any, flags ...string) string {
	t.Helper()
	if len(objects) == 0 {
		return ""
	}
	list := h.Must(json.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": objects}))(t)
	return h.Must(c.Kubectl(string(list), append([]string{"apply", "--server-side", "--force-conflicts", "--validate=strict", "-f", "-"}, flags...)...))(t)
}

// chartsRender puts all that stacks of every cloud install to the API server. Only definitions and namespaces are stored.
func chartsRender(t *testing.T, c h.Cluster) {
	stacks, checked := h.Must(installed())(t), map[string]bool{}
	t.Run("the check finds a value that no chart reads", func(t *testing.T) {
		r := release{"metrics", "default", "metrics-server-3.13.1.tgz", map[string]any{"replicas": 2.0, "replica": 2.0, "tls": map[string]any{"type": "helm"}}}
		h.Contains(t, fmt.Sprint(r.unused(t, map[string]bool{})), "[metrics.replica]")
	})
	for _, name := range slices.Sorted(maps.Keys(stacks)) {
		t.Run(name, func(t *testing.T) {
			var objects, patches []map[string]any
			levels := map[string]string{}
			for _, made := range stacks[name] {
				switch {
				case made.Type == mock.Release:
					var r release
					h.Check(t, json.Unmarshal(h.Must(json.Marshal(made.Inputs))(t), &r))
					objects = append(objects, documents(t, h.Must(r.render(t, r.Values, "--include-crds"))(t), r.Namespace)...)
					if unused := slices.DeleteFunc(r.unused(t, checked), unseen); len(unused) > 0 {
						t.Errorf("the chart does not use %v", unused)
					}
					if levels[r.Namespace] == "" && r.Namespace != addons.System {
						levels[r.Namespace] = "baseline"
					}
				case made.Inputs["kind"] == "Namespace":
					levels[made.Inputs["metadata"].(map[string]any)["name"].(string)] = "privileged"
				case strings.HasSuffix(made.Type, "Patch"):
					patches = append(patches, made.Inputs)
				default:
					objects = append(objects, made.Inputs)
				}
			}
			objects = patched(t, objects, patches)
			accepted(t, c, objects, levels)
			safe(t, objects)
			imagesAreMirrored(t, objects, strings.Contains(fmt.Sprint(stacks[name]), mirrored))
		})
	}
	t.Logf("%d values checked", len(checked))
}

// unseen picks the values that go only into a generated certificate, which metricsAnswer reads on a running cluster.
func unseen(path string) bool {
	return path == "metrics-server.tls.helm.certDurationDays" || path == "metrics-server.tls.clusterDomain"
}

func identity(object map[string]any) string {
	metadata, _ := addons.AsValues(object["metadata"])
	return fmt.Sprint(object["kind"], " ", metadata["namespace"], "/", metadata["name"])
}

func patched(t *testing.T, objects, patches []map[string]any) []map[string]any {
	for _, patch := range patches {
		i := slices.IndexFunc(objects, func(object map[string]any) bool { return identity(object) == identity(patch) })
		if i < 0 {
			t.Fatalf("no chart has the %s to patch", identity(patch))
		}
		objects[i] = addons.Merge(objects[i], patch)
	}
	return objects
}

func accepted(t *testing.T, c h.Cluster, objects []map[string]any, levels map[string]string) {
	var first []map[string]any
	for namespace, level := range levels {
		// Of workloads, as opposed to pods, Pod Security only warns.
		labels := map[string]any{"pod-security.kubernetes.io/warn": level}
		first = append(first, map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": namespace, "labels": labels}})
	}
	rest := slices.DeleteFunc(slices.Clone(objects), func(object map[string]any) bool {
		stored := object["kind"] == "CustomResourceDefinition" || object["kind"] == "Namespace"
		if stored {
			first = append(first, object)
		}
		return stored
	})
	apply(t, c, first)
	if len(first) > len(levels) {
		c.Run(t, "wait --for=condition=Established crd --all")
	}
	if printed := apply(t, c, inBeta(rest), "--dry-run=server"); strings.Contains(printed, "would violate PodSecurity") {
		t.Errorf("an add-on lacks its exemption:\n%s", printed)
	}
	t.Logf("%d objects accepted", len(objects))
}

// inBeta gives admission policies the version that the kit's Kubernetes has.
func inBeta(objects []map[string]any) []map[string]any {
	for _, object := range objects {
		if strings.HasPrefix(object["kind"].(string), "MutatingAdmissionPolicy") {
			object["apiVersion"] = "admissionregistration.k8s.io/v1beta1"
		}
	}
	return objects
}
