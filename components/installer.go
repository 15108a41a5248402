package components

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components/addons"
	"github.com/slipway/slipway/internal/spec"
)

// installer registers add-ons by their tokens. The SDK's types for them take minutes to compile,
// and its helm/v4 Chart cannot be previewed or destroyed while the API is down.
type installer struct {
	ctx    *pulumi.Context
	prefix string
	mirror spec.Mirror
	// images is the URL of the mirror of images, if there is one. It may be an output.
	images any
	// secret says that the user's values hold secrets.
	secret bool
	// kit says that the provider is the kit's. It is older, and drops empty lists unless it is told not to.
	kit     bool
	options func(after ...pulumi.Resource) []pulumi.ResourceOption

	// made holds each resource by its token and name.
	made map[string]*installed
	err  error
}

type installed struct {
	pulumi.CustomResourceState
	Status pulumi.MapOutput `pulumi:"status"`
}

// stage installs the pod network, or else all but it, and returns what it has made.
func (in *installer) stage(network bool, own []addons.Addon, charts map[string]addons.ChartSettings) (made []pulumi.Resource) {
	for _, a := range own {
		if (a.Name == addons.Cilium) == network {
			made = append(made, in.addon(a)...)
		}
	}
	before := slices.Clone(made)
	for _, name := range slices.Sorted(maps.Keys(charts)) {
		if charts[name].Network == network {
			made = append(made, in.chart(name, charts, before))
		}
	}
	return made
}

func (in *installer) addon(a addons.Addon) (made []pulumi.Resource) {
	for _, r := range a.Releases {
		inputs := pulumi.Map{"chart": pulumi.String(r.Source(in.mirror)), "timeout": pulumi.Int(600), "skipAwait": pulumi.Bool(r.Unready)}
		made = append(made, in.release(r.Name, r, inputs, made))
	}
	releases := slices.Clone(made)
	for _, patch := range a.Patches {
		made = append(made, in.object(patch, "Patch", releases))
	}
	for _, object := range a.Objects {
		made = append(made, in.object(object, "", releases))
	}
	return made
}

// chart installs one of the user's charts, after those that it follows.
func (in *installer) chart(name string, charts map[string]addons.ChartSettings, before []pulumi.Resource) pulumi.Resource {
	s, after := charts[name], slices.Clone(before)
	for _, other := range s.After {
		if in.made[releaseToken+"chart-"+other] == nil {
			in.chart(other, charts, before)
		}
		after = append(after, in.made[releaseToken+"chart-"+other])
	}
	inputs := pulumi.Map{"chart": pulumi.String(s.Chart), "timeout": pulumi.Int(60 * s.Minutes)}
	if s.Version != "" {
		inputs["version"] = pulumi.String(s.Version)
	}
	if s.Repository != "" {
		repository := pulumi.Map{"repo": pulumi.String(s.Repository)}
		if s.Username != "" {
			repository["username"], repository["password"] = pulumi.String(s.Username), pulumi.ToSecret(s.Password)
		}
		inputs["repositoryOpts"] = repository
	}
	r := addons.Release{Name: name, Namespace: s.Namespace, Privileged: s.Privileged, Overrides: addons.Overrides{Values: s.Values}}
	return in.release("chart-"+name, r, inputs, after)
}

const releaseToken = "kubernetes:helm.sh/v3:Release"

func (in *installer) release(name string, r addons.Release, inputs pulumi.Map, after []pulumi.Resource) pulumi.Resource {
	if r.Privileged && r.Namespace != addons.System {
		// A patch makes the namespace if need be, and takes only the label with it when it goes.
		exemption := addons.Nest(addons.Values{
			"apiVersion": "v1", "kind": "Namespace", "metadata.name": r.Namespace,
			"metadata.labels": addons.Values{"pod-security.kubernetes.io/enforce": "privileged"},
		})
		after = append(slices.Clone(after), in.object(exemption, "Patch", nil))
	}
	values := addons.Merge(r.Values, r.Overrides.Values)
	maps.Copy(inputs, pulumi.Map{
		"name": pulumi.String(r.Name), "namespace": pulumi.String(r.Namespace), "createNamespace": pulumi.Bool(true),
		"values": in.input(values), "maxHistory": pulumi.Int(10),
		// Helm would keep the old values when the last is taken out.
		"resetValues": pulumi.Bool(true),
	})
	if in.kit {
		inputs["allowNullValues"] = pulumi.Bool(true)
	}
	if in.secret && len(r.Overrides.Values) > 0 {
		inputs["values"] = pulumi.ToSecret(inputs["values"])
	}
	// A null takes a chart's default away, and reaches Helm only in a file.
	if removed := nulls(values); len(removed) > 0 {
		text, _ := json.Marshal(removed) // plain data always marshals
		inputs["valueYamlFiles"] = pulumi.AssetOrArchiveArray{pulumi.NewStringAsset(string(text))}
	}
	return in.register(releaseToken, name, inputs, after)
}

func nulls(values addons.Values) addons.Values {
	found := addons.Values{}
	for key, value := range values {
		if inner, _ := addons.AsValues(value); value == nil {
			found[key] = nil
		} else if below := nulls(inner); len(below) > 0 {
			found[key] = below
		}
	}
	return found
}

func (in *installer) object(object addons.Values, suffix string, after []pulumi.Resource) pulumi.Resource {
	metadata, _ := addons.AsValues(object["metadata"])
	version := fmt.Sprint(object["apiVersion"])
	if !strings.Contains(version, "/") {
		version = "core/" + version
	}
	name := strings.ReplaceAll(fmt.Sprint(metadata["name"]), ":", "-")
	return in.register(fmt.Sprint("kubernetes:", version, ":", object["kind"], suffix), name, in.input(object), after)
}

// register makes a resource unless it has been made.
func (in *installer) register(token, name string, inputs pulumi.Input, after []pulumi.Resource) pulumi.Resource {
	if in.made[token+name] == nil {
		in.made[token+name] = &installed{}
		in.err = cmp.Or(in.err, in.ctx.RegisterResource(token, in.prefix+"-"+name, inputs, in.made[token+name], in.options(slices.Clip(after)...)...))
	}
	return in.made[token+name]
}

// input keeps the form of values, so that a preview shows all but the leaves that are not known yet.
func (in *installer) input(value any) pulumi.Input {
	if values, isMap := addons.AsValues(value); isMap {
		all := pulumi.Map{}
		for key, inner := range values {
			if inner != nil {
				all[key] = in.input(inner)
			}
		}
		return all
	}
	switch v := value.(type) {
	case []addons.Values:
		return array(in, v)
	case []any:
		return array(in, v)
	case addons.Revision:
		return in.made[releaseToken+string(v)].Status.ApplyT(func(status map[string]any) string { return fmt.Sprint(status["revision"]) })
	case addons.Image:
		if in.images == nil {
			return pulumi.String(v)
		}
		return pulumi.Sprintf("%s", in.images).ApplyT(func(url string) string { return spec.Mirror{Images: url}.Image(string(v)) })
	}
	return pulumi.ToOutput(value)
}

func array[T any](in *installer, items []T) pulumi.Array {
	all := make(pulumi.Array, len(items))
	for i, item := range items {
		all[i] = in.input(item)
	}
	return all
}
