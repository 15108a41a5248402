// Package mock runs the program under Pulumi's mocks, and keeps what it registers.
package mock

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"sigs.k8s.io/yaml"

	slipway "github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/stacks"
)

// Resource is one that the program registered. Its id is its name.
type Resource struct {
	*pulumirpc.RegisterResourceRequest
	Inputs resource.PropertyMap
}

// Get returns the input at a path, such as "metadataOptions.httpTokens", as text. It is empty if there is none.
func (r Resource) Get(path string) string {
	parsed, _ := resource.ParsePropertyPath(path) // a malformed path finds nothing
	value, ok := parsed.Get(resource.NewObjectProperty(r.Inputs))
	if !ok {
		return ""
	}
	return fmt.Sprint(value.Mappable())
}

// List is Get for a list of words.
func (r Resource) List(path string) []string { return strings.Fields(strings.Trim(r.Get(path), "[]")) }

// Expect compares inputs, given as pairs of a path and its value.
func (r Resource) Expect(t testing.TB, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := r.Get(pairs[i]); got != pairs[i+1] {
			t.Errorf("%s %s: %s is %q, want %q", r.Type, r.Name, pairs[i], got, pairs[i+1])
		}
	}
}

// Follows reports whether the resource depends directly on the one of that name.
func (r Resource) Follows(name string) bool {
	return slices.ContainsFunc(r.Dependencies, func(urn string) bool { return strings.HasSuffix(urn, "::"+name) })
}

// Private is in every private key that the mocks make.
const Private = "PRIVATE"

// Run is one run of the program.
type Run struct {
	// WasReady says that the cluster has come up before.
	WasReady bool
	// Extra holds outputs that every resource gets, and Answer answers a cloud's functions. Both are optional.
	Extra  func(name string) map[string]any
	Answer func(function string, args Resource) (map[string]any, error)

	Resources []Resource
	Outputs   map[string]internals.UnsafeAwaitOutputResult
	mu        sync.Mutex
}

// Config returns config as Pulumi hands it over, from a stack file with the top-level keys of changes,
// a YAML mapping without its braces, put in. Keys with no namespace get Slipway's.
func Config(t testing.TB, file []byte, changes string) map[string]string {
	t.Helper()
	var parsed struct{ Config map[string]json.RawMessage }
	var changed map[string]json.RawMessage
	if err := errors.Join(yaml.Unmarshal(file, &parsed), yaml.Unmarshal([]byte("{"+changes+"}"), &changed)); err != nil {
		t.Fatal(err)
	}
	config := map[string]string{}
	for _, values := range []map[string]json.RawMessage{parsed.Config, changed} {
		for key, value := range values {
			if !strings.Contains(key, ":") {
				key = "slipway:" + key
			}
			text := string(value)
			_ = json.Unmarshal(value, &text) // only text loses its quotes
			config[key] = text
		}
	}
	return config
}

// Example is Config for one of the examples, in a test of a package below components.
func Example(t testing.TB, name, changes string) map[string]string {
	t.Helper()
	file, err := os.ReadFile("../../stacks/examples/" + name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	return Config(t, file, changes)
}

// Try runs the program.
func (r *Run) Try(stack string, config map[string]string) error {
	return pulumi.RunErr(func(ctx *pulumi.Context) error {
		outputs, err := stacks.Run(ctx)
		if err != nil {
			return err
		}
		r.Outputs = map[string]internals.UnsafeAwaitOutputResult{}
		for name, value := range outputs {
			if r.Outputs[name], err = internals.UnsafeAwaitOutput(ctx.Context(), pulumi.ToOutput(value)); err != nil {
				return err
			}
		}
		return nil
	}, pulumi.WithMocks("slipway", stack, r), func(info *pulumi.RunInfo) { info.Config = config })
}

// NewResource implements pulumi.MockResourceMonitor.
func (r *Run) NewResource(args pulumi.MockResourceArgs) (string, resource.PropertyMap, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Resources = append(r.Resources, Resource{args.RegisterRPC, args.Inputs})
	outputs := map[string]any{
		"privateKeyPem": Private + " " + args.Name, "privateKeyOpenssh": Private, "publicKeyOpenssh": "ssh-ed25519 AAAA\n",
		"certPem": "CERTIFICATE " + args.Name + "\n", "certRequestPem": "REQUEST",
		"url": "file:///store", "host": "127.1.2.3", "machineId": args.Name + ".id", "revision": args.Name + ".revision",
	}
	if r.Extra != nil {
		maps.Copy(outputs, r.Extra(args.Name))
	}
	properties := resource.NewPropertyMapFromMap(outputs)
	maps.Copy(properties, args.Inputs)
	return args.Name, properties, nil
}

// Call implements pulumi.MockResourceMonitor.
func (r *Run) Call(args pulumi.MockCallArgs) (resource.PropertyMap, error) {
	answer, err := map[string]any{"digest": "agent", "ready": r.WasReady}, error(nil)
	if !strings.HasPrefix(args.Token, "slipway:") {
		answer, err = r.Answer(args.Token[strings.LastIndex(args.Token, ":")+1:], Resource{Inputs: args.Args})
	}
	return resource.NewPropertyMapFromMap(answer), err
}

// Of returns the resources of some types.
func (r *Run) Of(types ...string) []Resource {
	return slices.DeleteFunc(slices.Clone(r.Resources), func(made Resource) bool { return !slices.Contains(types, made.Type) })
}

// One returns the resource of a type and name.
func (r *Run) One(t testing.TB, kind, name string) Resource {
	t.Helper()
	for _, made := range r.Of(kind) {
		if made.Name == name {
			return made
		}
	}
	t.Fatalf("there is no %s named %s", kind, name)
	return Resource{}
}

// Published returns the spec that a component publishes, with its keys, which must be secret.
func (r *Run) Published(t testing.TB, component string) spec.Node {
	t.Helper()
	inputs := r.One(t, slipway.SpecToken, component+"-spec").Inputs
	if !inputs["keys"].IsSecret() || inputs["spec"].ContainsSecrets() {
		t.Fatalf("the keys of %s, and only they, must be secret", component)
	}
	var plain func(resource.PropertyValue) (any, bool)
	plain = func(v resource.PropertyValue) (any, bool) {
		if v.IsSecret() {
			return v.SecretValue().Element.MapRepl(nil, plain), true
		}
		return nil, false
	}
	published, err := slipway.Convert[slipway.Spec](inputs.MapRepl(nil, plain))
	if err != nil {
		t.Fatal(err)
	}
	published.Spec.Keys = published.Keys
	return published.Spec
}
