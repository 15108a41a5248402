//go:build e2e

package oci_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components/oci/sdk"
	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/command"
)

// npmPackage is @pulumi/oci, which is generated from the same schema as the plugin and the official Go SDK.
type npmPackage struct {
	dir   string
	files map[string]string
	// checked counts properties.
	checked int
}

var (
	comments    = regexp.MustCompile(`(?s)/\*\*.*?\*/`)
	wrappers    = regexp.MustCompile(`pulumi\.(In|Out)put<|>|\| undefined|readonly `)
	stringMap   = regexp.MustCompile(`\{\s*\[key: string\]: string;\s*\}`)
	declaration = regexp.MustCompile(`(?m)^\s*(\w+)(\??): (.+?)\s*;$`)
	pulumiType  = regexp.MustCompile(`^pulumi\.(String|Bool|Int|Float64)(Ptr|Array|Map|)(In|Out)put$`)
)

func (p *npmPackage) read(name string) string {
	if _, ok := p.files[name]; !ok {
		text, _ := os.ReadFile(filepath.Join(p.dir, "package", name)) // then nothing is found in it
		p.files[name] = stringMap.ReplaceAllString(wrappers.ReplaceAllString(comments.ReplaceAllString(string(text), ""), ""), "map")
	}
	return p.files[name]
}

type property struct {
	kind     string
	optional bool
}

// properties returns those of the first declaration that follows all the markers.
func (p *npmPackage) properties(file string, markers ...string) map[string]property {
	text, all := p.read(file), map[string]property{}
	for _, marker := range markers {
		_, text, _ = strings.Cut(text, marker)
	}
	text, _, _ = strings.Cut(text, "}")
	for _, parts := range declaration.FindAllStringSubmatch(text, -1) {
		all[parts[1]] = property{parts[3], parts[2] == "?"}
	}
	return all
}

// locate returns the start of the names of a token's files, its name in them, and the text by which its code registers it.
func locate(token string) (file, name, registered string) {
	if token == "pulumi:providers:oci" {
		return "provider", "Provider", "__pulumiType = 'oci';"
	}
	module, member, _ := strings.Cut(strings.TrimPrefix(token, "oci:"), "/")
	base, name, _ := strings.Cut(member, ":")
	if file = strings.ToLower(module) + "/" + base; strings.HasPrefix(name, "get") {
		return file, "G" + name[1:], `invoke("` + token + `"`
	}
	return file, name, "__pulumiType = '" + token + "';"
}

func (p *npmPackage) check(m bind.Member) []string {
	file, name, registered := locate(m.Token)
	if !strings.Contains(p.read(file+".js"), registered) {
		return []string{m.Token + " is no token"}
	}
	outputs := p.properties(file+".d.ts", "class "+name+" extends")
	maps.Copy(outputs, p.properties(file+".d.ts", "interface "+name+"Result {"))
	return slices.Concat(p.compare(name, m.In, p.properties(file+".d.ts", "interface "+name+"Args {"), true), p.compare(name, m.Out, outputs, false))
}

func (p *npmPackage) compare(path string, bound reflect.Type, declared map[string]property, input bool) (problems []string) {
	for field := range bound.Fields() {
		if field.Anonymous {
			continue
		}
		name := field.Tag.Get("pulumi")
		want, known := declared[name]
		delete(declared, name)
		p.checked++
		kind, nested := kindOf(field.Type)
		// The type of a nested value is written <inputs or outputs>.<module>.<name>.
		qualified := strings.Split(want.kind, ".")
		scalar := slices.Contains([]string{"string", "number", "boolean"}, kind)
		switch pointer := field.Type.Kind() == reflect.Pointer || strings.Contains(field.Type.Name(), "Ptr"); {
		case !known || !strings.EqualFold(field.Name, name):
			problems = append(problems, fmt.Sprintf("%s has no %s for the field %s", path, name, field.Name))
		case kind != qualified[len(qualified)-1]:
			problems = append(problems, fmt.Sprintf("%s.%s is %s, not %s", path, name, want.kind, kind))
		case input && scalar && pointer != want.optional:
			problems = append(problems, fmt.Sprintf("%s.%s is optional: %v", path, name, want.optional))
		case nested != nil:
			inner := p.properties("types/"+strings.TrimSuffix(qualified[0], "s")+".d.ts", "namespace "+qualified[1]+" {", "interface "+strings.TrimSuffix(kind, "[]")+" {")
			problems = append(problems, p.compare(path+"."+name, nested, inner, input)...)
		}
	}
	for name, left := range declared {
		if input && !left.optional {
			problems = append(problems, fmt.Sprintf("%s.%s is required", path, name))
		}
	}
	return problems
}

// kindOf writes a Go type as TypeScript does, and returns the struct in it if there is one.
func kindOf(t reflect.Type) (kind string, nested reflect.Type) {
	scalars := map[string]string{"string": "string", "bool": "boolean", "int": "number", "float64": "number"}
	if parts := pulumiType.FindStringSubmatch(t.String()); parts != nil {
		scalar := scalars[strings.ToLower(parts[1])]
		return cmp.Or(map[string]string{"Array": scalar + "[]", "Map": strings.Replace(scalar, "string", "map", 1)}[parts[2]], scalar), nil
	}
	if output, ok := reflect.Zero(t).Interface().(pulumi.Output); ok {
		return kindOf(output.ElementType())
	}
	switch t.Kind() {
	case reflect.Pointer:
		return kindOf(t.Elem())
	case reflect.Slice:
		kind, nested = kindOf(t.Elem())
		return kind + "[]", nested
	case reflect.Struct:
		return strings.TrimSuffix(t.Name(), "Args"), t
	}
	return scalars[t.String()], nil
}

func TestBindingsMatchTheNpmPackage(t *testing.T) {
	p := &npmPackage{dir: t.TempDir(), files: map[string]string{}}
	const fetch = `cd "$1"; tar -xzf "$(npm pack --silent --ignore-scripts "$2")"`
	if _, err := command.Run(t.Context(), "sh", "-ec", fetch, "sh", p.dir, "@pulumi/oci@"+sdk.Plugin.Version); err != nil {
		t.Fatal(err)
	}
	unused := map[string]bool{}
	for _, m := range sdk.Plugin.Members {
		unused[m.Token] = !strings.Contains(m.Token, "/get")
		for _, problem := range p.check(m) {
			t.Error(problem)
		}
	}
	t.Logf("%d tokens and %d properties", len(sdk.Plugin.Members), p.checked)

	t.Run("the program registers what is bound and nothing else, and ignores real properties", func(t *testing.T) {
		for _, example := range []string{"oci", "oci-one-domain", "oci-private", "oci-existing-vcn"} {
			for _, r := range run(t, example, "").Resources {
				if _, bound := unused[r.Type]; !bound {
					if strings.HasPrefix(r.Type, "oci:") {
						t.Errorf("%s is not bound", r.Type)
					}
					continue
				}
				unused[r.Type] = false
				file, name, _ := locate(r.Type)
				for _, ignored := range r.IgnoreChanges {
					if _, ok := p.properties(file+".d.ts", "interface "+name+"Args {")[ignored]; !ok {
						t.Errorf("%s has no %s to ignore", r.Type, ignored)
					}
				}
			}
		}
		if maps.DeleteFunc(unused, func(_ string, idle bool) bool { return !idle }); len(unused) > 0 {
			t.Errorf("no example uses %v", slices.Sorted(maps.Keys(unused)))
		}
	})

	t.Run("mistakes are found", func(t *testing.T) {
		type InstanceCreateVnicDetailsArgs struct {
			AssignPublicIp pulumi.BoolPtrInput     `pulumi:"assignPublicIp"`
			NsgIDs         pulumi.StringArrayInput `pulumi:"nsgIDs"`
		}
		type args struct {
			CompartmentId     pulumi.StringInput             `pulumi:"compartmentId"`
			Shap              pulumi.StringPtrInput          `pulumi:"shap"`
			CreateVnicDetails *InstanceCreateVnicDetailsArgs `pulumi:"createVnicDetails"`
		}
		type outputs struct {
			PrivateIP pulumi.StringOutput `pulumi:"privateIP"`
		}
		wrong := bind.Member{Token: instance, In: reflect.TypeFor[args](), Out: reflect.TypeFor[outputs]()}
		contains(t, strings.Join(p.check(wrong), "\n"), "Instance has no shap", "assignPublicIp is string, not boolean", "createVnicDetails has no nsgIDs",
			"Instance.availabilityDomain is required", "Instance has no privateIP")
		for _, wrong.Token = range []string{"oci:core/instance:Instance", "oci:Core/instances:Instances", "oci:Core/getImages:GetImages"} {
			contains(t, fmt.Sprint(p.check(wrong)), "is no token")
		}
	})
}
