package kit

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/release"
)

var tools = map[string]source{
	"actionlint":             condaPackage{name: "actionlint", version: "1.7.12", build: "h8bc977c_0"},
	"golangci-lint":          condaPackage{name: "golangci-lint", version: "2.12.2", build: "hfc2019e_0"},
	"kubectl":                condaPackage{name: "kubernetes-client", version: release.Defaults.Kubernetes},
	"moto_server":            condaPackage{name: "moto", version: "5.1.22", build: "pyhd8ed1ab_0", with: []string{"flask", "flask-cors"}},
	"pulumi":                 condaPackage{name: "pulumi-core", version: "3.125.0", build: "ha8f183a_0"},
	"shellcheck":             condaPackage{name: "shellcheck", version: "0.11.0", build: "ha770c72_1"},
	"terraform-provider-aws": condaPackage{name: "terraform-provider-aws", version: "6.46.0", build: "h520bb56_0"},
	"terraform-provider-oci": condaPackage{name: "terraform-provider-oci", version: "8.3.0", build: "h520bb56_0"},
	"terraform-provider-tls": condaPackage{name: "terraform-provider-tls", version: "4.3.0", build: "h520bb56_0"},
	"pulumi-resource-kubernetes": goBuild{
		name: "pulumi-resource-kubernetes", version: "2026.01.15", pinned: "kubernetes-plugin",
		programs: map[string]string{"pulumi-resource-kubernetes": "."},
	},
	// Later versions of the SDK no longer hold the language host.
	"pulumi-language-go": goBuild{
		name: "pulumi-language-go", version: "3.52.0", pinned: "language",
		modules:  []string{"github.com/pulumi/pulumi/sdk/v3"},
		programs: map[string]string{"pulumi-language-go": "github.com/pulumi/pulumi/sdk/v3/go/pulumi-language-go"},
		stamp:    "github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=3.52.0",
	},
}

// Tool returns the path of one pinned program, installing it if needed. It needs no root.
func (k *Kit) Tool(ctx context.Context, name string) (string, error) {
	src, ok := tools[name]
	if !ok {
		return "", fmt.Errorf("the kit has no tool %q; it has %s", name, strings.Join(slices.Sorted(maps.Keys(tools)), ", "))
	}
	return k.program(ctx, src, name)
}

func (k *Kit) program(ctx context.Context, src source, name string) (string, error) {
	dir, err := k.ensure(ctx, src.step(k))
	if err != nil {
		return "", err
	}
	// Terraform providers are packaged under plugins/<registry>/<owner>/<name>/<version>/<platform>.
	for _, pattern := range []string{"bin/" + name, "plugins/*/*/*/*/*/" + name + "_v*"} {
		if found, _ := fs.Glob(os.DirFS(dir), pattern); len(found) > 0 {
			return filepath.Join(dir, found[0]), nil
		}
	}
	return "", fmt.Errorf("%s holds no %s; remove it to have it installed again", dir, name)
}
