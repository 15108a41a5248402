package kit

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// The files end in .txt because a module's zip leaves out any directory that has a go.mod.
//
//go:embed modules
var pinnedModules embed.FS

// A goBuild compiles programs inside a copy of one of the pinned modules.
type goBuild struct {
	name, version string
	// pinned is the directory under modules/. Without it, the caller of compile writes the go.mod.
	pinned string
	// modules are released together, at version.
	modules []string
	// programs maps file names to main packages.
	programs map[string]string
	tags     string
	// stamp is the -X flag of a program that cannot otherwise tell its version.
	stamp string
	// without lists imports to drop from the main.go of modules[0], which is then built as ./trimmed.
	without []string
}

func (b goBuild) step(*Kit) step {
	files := b.pinnedFiles()
	return step{
		name:   b.name + "-" + b.version,
		recipe: []any{b, files, runtime.GOARCH},
		title:  "building " + b.name + " " + b.version,
		// Builds that ran side by side would each compile the packages that they share.
		queue: "go",
		build: func(ctx context.Context, dir string) error {
			src := filepath.Join(dir, "src")
			for name, text := range files {
				if err := writeFile(filepath.Join(src, name), []byte(text)); err != nil {
					return err
				}
			}
			return b.compile(ctx, src, filepath.Join(dir, "bin"))
		},
	}
}

func (b goBuild) pinnedFiles() map[string]string {
	root, files := path.Join("modules", b.pinned), map[string]string{}
	err := fs.WalkDir(pinnedModules, root, func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		text, err := pinnedModules.ReadFile(name)
		files[strings.TrimSuffix(strings.TrimPrefix(name, root), ".txt")] = string(text)
		return err
	})
	if err != nil {
		panic(err) // Only a misspelt table can make embedded files unreadable.
	}
	return files
}

func (b goBuild) compile(ctx context.Context, src, bin string) error {
	sh := shell{dir: src, env: []string{
		"GOWORK=off", "CGO_ENABLED=0", "GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH,
		// The compiler otherwise spends much of its time collecting garbage.
		"GOGC=400", "GOMEMLIMIT=1500MiB",
	}}
	mode, err := b.selectVersion(ctx, sh)
	if err != nil {
		return err
	}
	if len(b.without) > 0 {
		if err := b.trim(ctx, sh); err != nil {
			return err
		}
	}
	ldflags := "-s -w"
	if b.stamp != "" {
		ldflags += " -X " + b.stamp
	}
	for name, pkg := range b.programs {
		err := sh.run(ctx, "go", "build", mode, "-trimpath", "-buildvcs=false",
			"-tags", b.tags, "-ldflags", ldflags, "-o", filepath.Join(bin, name), pkg)
		if err != nil {
			return err
		}
	}
	return nil
}

// selectVersion moves the copy to b.version if another is pinned, and returns the -mod flag to build with.
func (b goBuild) selectVersion(ctx context.Context, sh shell) (string, error) {
	if b.pinned == "" {
		return "-mod=mod", nil
	}
	if len(b.modules) == 0 {
		return "-mod=readonly", nil
	}
	pinned, err := sh.output(ctx, "go", "list", "-m", "-f", "{{.Version}}", b.modules[0])
	if err != nil || pinned == "v"+b.version {
		return "-mod=readonly", err
	}
	args := []string{"get"}
	for _, module := range b.modules {
		args = append(args, module+"@v"+b.version)
	}
	return "-mod=mod", sh.run(ctx, "go", args...)
}

// download returns the directory of a module's source.
func download(ctx context.Context, sh shell, module string) (string, error) {
	out, err := sh.output(ctx, "go", "mod", "download", "-json", module)
	if err != nil {
		return "", err
	}
	var found struct{ Dir string }
	if err := json.Unmarshal([]byte(out), &found); err != nil {
		return "", fmt.Errorf("go mod download: %w", err)
	}
	return found.Dir, nil
}

func (b goBuild) trim(ctx context.Context, sh shell) error {
	dir, err := download(ctx, sh, b.modules[0])
	if err != nil {
		return err
	}
	text, err := os.ReadFile(filepath.Join(dir, "main.go"))
	if err != nil {
		return err
	}
	lines := slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool {
		return slices.Contains(b.without, strings.Trim(line, "\t _\""))
	})
	return writeFile(filepath.Join(sh.dir, "trimmed", "main.go"), []byte(strings.Join(lines, "\n")))
}
