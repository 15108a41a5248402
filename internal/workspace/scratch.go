package workspace

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/sync/errgroup"

	"github.com/slipway/slipway/internal/kit"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
)

// Scratch is a project, with its state, in a directory below Dir. Its name starts with a dot, as no stack's does.
type Scratch struct {
	// Name is the directory's.
	Name string
	// Standins are the Pulumi packages whose plugins are stood in for. Each is installed when a stack first uses it.
	Standins []string
	// Wrapper is the path of the script that runs Pulumi on the project.
	Wrapper string
}

// Local is the project of local stacks.
var Local = Scratch{Name: ".local", Standins: []string{"tls", "kubernetes"}, Wrapper: filepath.Join(Dir, "bin", "pulumi")}

func (s Scratch) path(parts ...string) string {
	return filepath.Join(Dir, s.Name, filepath.Join(parts...))
}

// Has reports whether the project has a stack.
func (s Scratch) Has(stack string) bool {
	_, err := os.Stat(s.path(".pulumi", "stacks", "slipway", stack+".json"))
	return err == nil
}

// Open installs and builds what is missing, and returns the stack, which it makes if need be.
// With no file, the stack keeps the config that it last had.
func (s Scratch) Open(ctx context.Context, stack string, file *StackFile) (*Workspace, error) {
	if err := errors.Join(os.MkdirAll(s.path("plugins"), 0o700), os.Chmod(Dir, 0o700)); err != nil {
		return nil, err
	}
	lock := flock.New(s.path("lock"))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer func() { _ = lock.Close() }()
	if err := s.install(ctx); err != nil {
		return nil, err
	}
	w := &Workspace{Stack: stack, Pulumi: s.Wrapper}
	if file != nil {
		if err := file.copyTo(s.path("Pulumi." + stack + ".yaml")); err != nil {
			return nil, err
		}
	}
	if !s.Has(stack) {
		create := w.Command(ctx, "stack", "init", "--non-interactive")
		create.Stdout = nil
		return w, create.Run()
	}
	return w, s.recover(ctx, w)
}

// recover clears the lock and the pending operations of an update that was killed.
func (s Scratch) recover(ctx context.Context, w *Workspace) error {
	locks, _ := filepath.Glob(s.path(".pulumi", "locks", "*", "slipway", w.Stack, "*.json")) // the pattern is well formed
	for _, path := range locks {
		var lock struct{ PID int }
		if data, err := os.ReadFile(path); err == nil {
			_ = json.Unmarshal(data, &lock) // half a lock has no holder
		}
		if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", lock.PID)); strings.Contains(string(line), "pulumi\x00") {
			return fmt.Errorf("stack %s is being changed by process %d", w.Stack, lock.PID)
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	if len(locks) == 0 {
		return nil
	}
	fmt.Println("The last update was killed. Taking up where it stopped.")
	// With no target it would read the add-ons, and fail while the API is down.
	refresh := w.Command(ctx, "refresh", "--yes", "--skip-preview", "--clear-pending-creates", "--non-interactive", "--target", "**"+resource.GuardToken+"::*")
	refresh.Stdout = nil
	return refresh.Run()
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func (s Scratch) install(ctx context.Context) error {
	k, err := kit.Open(os.Stderr)
	root, rootErr := os.Getwd()
	if err := errors.Join(err, rootErr); err != nil {
		return err
	}
	program, err := programName()
	if err != nil {
		return err
	}
	project, plugins := filepath.Join(root, s.path()), filepath.Join(root, s.path("plugins"))
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() error { return build(ctx, s.path("programs")) })
	// The cache may be root's, so what the user runs is brought into the checkout.
	for tool, dir := range map[string]string{"pulumi": plugins, "pulumi-language-go": plugins, "kubectl": filepath.Join(Dir, "bin")} {
		tasks.Go(func() error { return bring(ctx, k, tool, filepath.Join(dir, tool)) })
	}
	launch := "#!/bin/sh\ncd " + quote(root) + " && SLIPWAY_CACHE=" + quote(k.Dir()) + " exec " + quote(filepath.Join(project, "programs", "pulumi-resource-slipway"))
	settings := "name: slipway\nruntime: {name: go, options: {binary: programs/" + program + "}}\nplugins:\n  providers:\n  - {name: slipway, path: plugins}\n"
	for _, pkg := range s.Standins {
		settings += "  - {name: " + pkg + ", path: plugins}\n"
		tasks.Go(func() error {
			return write(s.path("plugins", "pulumi-resource-"+pkg), launch+" standin "+pkg+` "$@"`+"\n", 0o700)
		})
	}
	if _, err := os.Stat(s.path("passphrase")); err != nil {
		tasks.Go(func() error { return write(s.path("passphrase"), rand.Text(), 0o600) })
	}
	return errors.Join(tasks.Wait(),
		write(s.path("Pulumi.yaml"), settings, 0o600),
		// The language host lists the modules of the nearest go.mod, and would add to the checkout's go.sum.
		write(s.path("go.mod"), "module scratch\n\ngo 1.26\n", 0o600),
		write(s.path("plugins", "pulumi-resource-slipway"), launch+` "$@"`+"\n", 0o700),
		write(s.Wrapper, fmt.Sprintf(wrapper, quote(project), quote((&url.URL{Scheme: "file", Path: project}).String())), 0o700))
}

// The user's own passphrase is honoured, since the secrets in a stack file need it.
const wrapper = `#!/bin/sh
cd %s || exit
export PULUMI_BACKEND_URL=%s PULUMI_HOME="$PWD/home" PULUMI_SKIP_UPDATE_CHECK=true
export PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true PULUMI_IGNORE_AMBIENT_PLUGINS=true CHECKPOINT_DISABLE=1
[ -n "${PULUMI_CONFIG_PASSPHRASE+set}" ] || export PULUMI_CONFIG_PASSPHRASE_FILE="${PULUMI_CONFIG_PASSPHRASE_FILE:-$PWD/passphrase}"
exec plugins/pulumi "$@"
`

// programName is what go build calls the program, which may be that of another module that uses Slipway.
func programName() (string, error) {
	text, err := os.ReadFile("go.mod")
	name, _, _ := module.SplitPathVersion(modfile.ModulePath(text))
	return path.Base(name), err
}

// build compiles the program and the provider with the agent's settings, so that they share its cache.
func build(ctx context.Context, dir string) error {
	if _, err := os.Stat(dir); err != nil {
		fmt.Fprintln(os.Stderr, "building the program and its provider")
	}
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", dir+"/", ".", spec.Module+"/cmd/pulumi-resource-slipway")
	cmd.Stdout, cmd.Stderr, cmd.Env = os.Stderr, os.Stderr, append(os.Environ(), "CGO_ENABLED=0")
	return cmd.Run()
}

func bring(ctx context.Context, k *kit.Kit, tool, to string) error {
	from, err := k.Tool(ctx, tool)
	if err != nil {
		return err
	}
	source, err := os.Stat(from)
	if copied, _ := os.Stat(to); err != nil || copied != nil && copied.Size() == source.Size() {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return write(to, string(content), 0o700)
}

// Clear empties a stack's config, so that a file which Pulumi cannot read does not stand in the way of a destroy.
func (s Scratch) Clear(stack string) error {
	return (&StackFile{&yaml.Node{Kind: yaml.MappingNode}}).copyTo(s.path("Pulumi." + stack + ".yaml"))
}

// Forget removes a stack that has been destroyed.
func (Scratch) Forget(ctx context.Context, w *Workspace) error {
	remove := w.Command(ctx, "stack", "rm", "--yes")
	remove.Stdout = nil
	return remove.Run()
}
