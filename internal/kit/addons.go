package kit

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// addonPrograms are those that the tests of add-ons run. No local stack needs them.
var addonPrograms = map[string]source{
	"helm":                   condaPackage{name: "kubernetes-helm", version: "3.19.0", build: "h519d9b9_0"},
	"traefik":                condaPackage{name: "traefik", version: "3.7.1", build: "h1266ff2_0"},
	"busybox":                debianPackage("busybox-static"),
	"metrics-server":         addonBuild("metrics-server", "0.8.1", "sigs.k8s.io/metrics-server/cmd/metrics-server"),
	"local-path-provisioner": addonBuild("local-path-provisioner", "0.0.37", "github.com/rancher/local-path-provisioner"),
	"netpol":                 queueByTarget{addonBuild("netpol", "0.8.0", "sigs.k8s.io/kube-network-policies/cmd")},
}

// AddonProgram is Tool for the programs of add-ons.
func (k *Kit) AddonProgram(ctx context.Context, name string) (string, error) {
	src, ok := addonPrograms[name]
	if !ok {
		return "", fmt.Errorf("the kit has no add-on program %q", name)
	}
	return k.program(ctx, src, name)
}

func addonBuild(name, version, main string) goBuild {
	return goBuild{name: name, version: version, pinned: "addons", programs: map[string]string{name: main}}
}

// A debianPackage is unpacked, not installed. It is the one that the host's apt offers.
type debianPackage string

func (p debianPackage) step(*Kit) step {
	return step{name: string(p), recipe: []any{p}, title: "unpacking " + string(p), build: func(ctx context.Context, dir string) error {
		return shell{dir: dir}.run(ctx, "sh", "-ec", `apt-get download "$1"; dpkg-deb --extract ./*.deb .; [ -e bin ] || ln -s usr/bin bin`, "sh", string(p))
	}}
}

// queueByTarget builds a program to hand packets to user space with the NFQUEUE target in place of
// nftables' queue statement. Both reach the same queue, and some hosts' kernels lack the statement.
type queueByTarget struct{ goBuild }

const queueMarshal, queueTarget = "func (e *Queue) marshal(fam byte) ([]byte, error) {", `
	info := xt.Unknown{byte(e.Num), byte(e.Num >> 8), 1, 0, byte(e.Flag), 0, 0, 0}
	return (&Target{Name: "NFQUEUE", Rev: 3, Info: &info}).marshal(fam)
`

func (q queueByTarget) step(k *Kit) step {
	const module = "github.com/google/nftables"
	s := q.goBuild.step(k)
	s.recipe = append(s.recipe, queueTarget)
	s.build = func(ctx context.Context, dir string) error {
		sh := shell{dir: filepath.Join(dir, "src"), env: []string{"GOWORK=off"}}
		for name, text := range q.pinnedFiles() {
			if err := writeFile(filepath.Join(sh.dir, name), []byte(text)); err != nil {
				return err
			}
		}
		source, err := download(ctx, sh, module)
		if err != nil {
			return err
		}
		if err := os.CopyFS(filepath.Join(sh.dir, "nftables"), os.DirFS(source)); err != nil {
			return err
		}
		file := filepath.Join(sh.dir, "nftables", "expr", "queue.go")
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		changed := strings.NewReplacer(queueMarshal, queueMarshal+queueTarget, "import (", `import (`+"\n"+`"`+module+`/xt"`).Replace(string(text))
		if err := writeFile(file, []byte(changed)); err != nil {
			return err
		}
		if err := sh.run(ctx, "go", "mod", "edit", "-replace", module+"=./nftables"); err != nil {
			return err
		}
		return q.compile(ctx, sh.dir, filepath.Join(dir, "bin"))
	}
	return s
}
