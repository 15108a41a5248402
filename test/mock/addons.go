package mock

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// Installed is a release or an object that the program hands the Kubernetes provider.
type Installed struct {
	Type   string         `json:"type"`
	Name   string         `json:"name"`
	Inputs map[string]any `json:"inputs"`
}

// Release is the type of a Helm release.
const Release = "kubernetes:helm.sh/v3:Release"

// InKubernetes returns the resources of the Kubernetes provider.
func (r *Run) InKubernetes() []Resource {
	all := slices.DeleteFunc(slices.Clone(r.Resources), func(made Resource) bool { return !strings.HasPrefix(made.Type, "kubernetes:") })
	slices.SortFunc(all, func(a, b Resource) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type)) })
	return all
}

// ExpectInstalled compares what a run installs with a file of test/addons/testdata/installed, which the tests
// there put to the real charts and a real API server. With UPDATE=1 in the environment it writes the file.
func (r *Run) ExpectInstalled(t testing.TB, name string, also ...Installed) {
	t.Helper()
	all := slices.Clone(also)
	for _, made := range r.InKubernetes() {
		all = append(all, Installed{made.Type, made.Name, made.Inputs.Mappable()})
	}
	root, err := os.Getwd()
	for _, missing := os.Stat(filepath.Join(root, "go.mod")); missing != nil && root != "/"; _, missing = os.Stat(filepath.Join(root, "go.mod")) {
		root = filepath.Dir(root)
	}
	path := filepath.Join(root, "test", "addons", "testdata", "installed", name+".yaml")
	got, marshalErr := yaml.Marshal(all)
	if os.Getenv("UPDATE") == "1" {
		err = errors.Join(err, os.WriteFile(path, got, 0o644))
	}
	want, readErr := os.ReadFile(path)
	if err := errors.Join(err, marshalErr, readErr); err != nil {
		t.Fatal(err)
	}
	if len(all) == len(also) || string(got) != string(want) {
		t.Errorf("the stack no longer installs what %s says; run this test with UPDATE=1, read the change, and run make e2e-addons", path)
	}
}
