//go:build e2e

package harness

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/workspace"
)

// LANStack is a stack of a cloud that needs the user's own Pulumi. It is given the kit's under that name.
type LANStack struct {
	*Stack
	scratch workspace.Scratch
}

// NewLANStack returns a stack on a LAN that is not up yet, with the kit's mirror. It makes the Checkout the working directory.
// standins are the plugins that it needs besides tls.
func NewLANStack(t *testing.T, l *LAN, name, cloud string, standins ...string) *LANStack {
	t.Chdir(Checkout)
	s := &LANStack{
		Stack:   &Stack{Name: name, Cluster: l.Cluster, settings: map[string]string{"cloud": cloud, "mirror": l.Mirror()}},
		scratch: workspace.Scratch{Name: ".lan", Standins: append(standins, "tls"), Wrapper: filepath.Join(workspace.Dir, ".lan", "pulumi")},
	}
	s.Kubeconfig = filepath.Join(Checkout, workspace.Dir, name, "kubeconfig")
	dir := t.TempDir()
	script := "#!/bin/sh\ncase $1 in up | destroy) set -- \"$@\" --yes --skip-preview ;; esac\nexec " + filepath.Join(Checkout, s.scratch.Wrapper) + ` "$@"`
	Check(t, os.WriteFile(filepath.Join(dir, "pulumi"), []byte(script), 0o700))
	s.Env = []string{"PATH=" + dir + ":" + os.Getenv("PATH"), "SSH_AUTH_SOCK="}
	return s
}

// Set is Stack.Set, and hands the file to Pulumi.
func (s *LANStack) Set(t testing.TB, keysAndValues ...string) *LANStack {
	t.Helper()
	s.Stack.Set(t, keysAndValues...)
	Must(s.scratch.Open(t.Context(), s.Name, Must(workspace.ReadStackFile("Pulumi."+s.Name+".yaml"))(t)))(t)
	return s
}

// Pulumi runs Pulumi on the stack.
func (s *LANStack) Pulumi(t testing.TB, args ...string) string {
	t.Helper()
	return Must(command.Run(t.Context(), append([]string{s.scratch.Wrapper, "--stack", s.Name}, args...)...))(t)
}
