package kit

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/slipway/slipway/internal/agent/install"
	"github.com/slipway/slipway/internal/release"
)

// Mirror adds every download and image of these versions to the mirror, and returns its directory.
// Its files are hard links into the cache: replace one, never write to it.
func (k *Kit) Mirror(ctx context.Context, v release.Versions) (string, error) {
	if err := checkVersions(v); err != nil {
		return "", err
	}
	var steps []step
	for _, a := range v.Artifacts(runtime.GOARCH) {
		src, err := artifactSource(a)
		if err != nil {
			return "", err
		}
		steps = append(steps, k.artifactStep(a, src))
	}
	for ref, src := range imageSources(v) {
		steps = append(steps, k.imageStep(ref, src))
	}
	g, ctx := errgroup.WithContext(ctx)
	for _, s := range steps {
		g.Go(func() error { return k.publish(ctx, s) })
	}
	if err := g.Wait(); err != nil {
		return "", err
	}
	return k.mirrorDir(), nil
}

// Programs returns a directory with the programs of these versions where the agent would install them,
// for machines that have no agent.
func (k *Kit) Programs(ctx context.Context, v release.Versions) (string, error) {
	files := map[string]string{}
	for _, a := range v.Artifacts(runtime.GOARCH) {
		src, err := artifactSource(a)
		if err != nil {
			return "", err
		}
		for _, program := range a.Programs() {
			if files[filepath.Join(install.Dir(a), program)], err = k.program(ctx, src, program); err != nil {
				return "", err
			}
		}
	}
	return k.ensure(ctx, step{name: "programs-" + v.Kubernetes, recipe: []any{files}, build: func(_ context.Context, dir string) (err error) {
		for name, file := range files {
			err = errors.Join(err, link(file, filepath.Join(dir, name)))
		}
		return err
	}})
}

// AddImage puts a one-layer image into the mirror. files maps each path in the image to a file on the host.
func (k *Kit) AddImage(ctx context.Context, ref string, files map[string]string, entrypoint ...string) error {
	sums := map[string]string{}
	for name, file := range files {
		sum, _, err := hashFile(file)
		if err != nil {
			return err
		}
		sums[name] = sum.Hex
	}
	return k.publish(ctx, step{
		name:   "image-added",
		recipe: []any{ref, sums, entrypoint},
		build: func(_ context.Context, dir string) error {
			return image{ref: ref, files: files, entrypoint: entrypoint}.write(dir)
		},
	})
}

func (k *Kit) mirrorDir() string { return filepath.Join(k.dir, "mirror") }

func (k *Kit) artifactStep(a release.Artifact, src source) step {
	return step{
		name:   "download-" + a.Name + "-" + a.Version,
		recipe: []any{a, src.step(k).id()},
		build: func(ctx context.Context, dir string) error {
			programs, err := k.ensure(ctx, src.step(k))
			if err != nil {
				return err
			}
			return writeArtifact(dir, a, filepath.Join(programs, "bin"))
		},
	}
}

func (k *Kit) imageStep(ref string, src imageSource) step {
	name := path.Base(src.program)
	return step{
		name:   "image-" + name,
		recipe: []any{ref, src.program, src.user, src.step(k).id()},
		build: func(ctx context.Context, dir string) error {
			file, err := k.program(ctx, src.source, name)
			if err != nil {
				return err
			}
			files := map[string]string{src.program: file}
			return image{ref: ref, files: files, entrypoint: []string{src.program}, user: src.user}.write(dir)
		},
	}
}

// publish links a step's files into the mirror. The walk's order puts an image's blobs before its manifests.
func (k *Kit) publish(ctx context.Context, s step) error {
	dir, err := k.ensure(ctx, s)
	if err != nil {
		return err
	}
	return filepath.WalkDir(dir, func(file string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		return link(file, k.mirrorDir()+strings.TrimPrefix(file, dir))
	})
}

// link makes name a hard link to file, in one move, unless it is one already.
func link(file, name string) error {
	want, err := os.Stat(file)
	if err != nil {
		return err
	}
	if have, err := os.Stat(name); err == nil && os.SameFile(want, have) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	aside := name + "." + rand.Text()
	if err := os.Link(file, aside); err != nil {
		return err
	}
	// Renaming onto another link to the same file leaves both names.
	defer func() { _ = os.Remove(aside) }()
	return os.Rename(aside, name)
}
