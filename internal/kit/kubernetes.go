package kit

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/slipway/slipway/internal/release"
)

// kubernetes says where one of Kubernetes' programs comes from. conda-forge has only older releases.
func kubernetes(program, version string) source {
	switch {
	case slices.Contains(release.BuiltKubernetes, version):
		return kubernetesBuild(version)
	case slices.Contains(release.ControlPlanePrograms, program):
		return condaPackage{name: "kubernetes-server", version: version}
	}
	return condaPackage{name: "kubernetes-node", version: version}
}

// Kubeadm returns the path of kubeadm, which Slipway is measured against.
func (k *Kit) Kubeadm(ctx context.Context, version string) (string, error) {
	return k.program(ctx, kubernetes("kubeadm", version), "kubeadm")
}

// A kubernetesBuild is a release that is compiled from its Go modules.
type kubernetesBuild string

const kubernetesModule = "k8s.io/kubernetes"

func (version kubernetesBuild) step(*Kit) step {
	const stamp = "k8s.io/component-base/version."
	numbers := strings.Split(string(version), ".")
	b := goBuild{
		programs: map[string]string{}, tags: "notest,grpcnotrace",
		stamp: fmt.Sprintf("%[1]sgitVersion=v%[2]s -X %[1]sgitMajor=%[3]s -X %[1]sgitMinor=%[4]s", stamp, version, numbers[0], numbers[1]),
	}
	for _, program := range slices.Concat(release.NodePrograms, release.ControlPlanePrograms) {
		b.programs[program] = kubernetesModule + "/cmd/" + program
	}
	return step{
		name: "kubernetes-" + string(version), recipe: []any{b, runtime.GOARCH}, title: "building Kubernetes " + string(version), queue: "go",
		build: func(ctx context.Context, dir string) error {
			src := filepath.Join(dir, "src")
			if err := version.writeModule(ctx, src); err != nil {
				return err
			}
			return b.compile(ctx, src, filepath.Join(dir, "bin"))
		},
	}
}

// writeModule makes a module that can import Kubernetes, whose own go.mod finds the staging modules by directory.
// Those of release 1.N.P are published as v0.N.P.
func (version kubernetesBuild) writeModule(ctx context.Context, dir string) error {
	text := fmt.Sprintf("module kubernetes\n\nrequire %s v%s\n", kubernetesModule, version)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	source, err := download(ctx, shell{dir: dir, env: []string{"GOWORK=off"}}, kubernetesModule+"@v"+string(version))
	if err != nil {
		return err
	}
	data, err := os.ReadFile(filepath.Join(source, "go.mod"))
	if err != nil {
		return err
	}
	upstream, err := modfile.Parse("go.mod", data, nil)
	if err != nil {
		return err
	}
	text += "go " + upstream.Go.Version + "\n"
	for _, r := range upstream.Replace {
		text += fmt.Sprintf("replace %[1]s => %[1]s v0%[2]s\n", r.Old.Path, version[1:])
	}
	return writeFile(filepath.Join(dir, "go.mod"), []byte(text))
}
