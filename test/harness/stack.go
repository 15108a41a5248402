//go:build e2e

package harness

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/slipway/slipway/internal/cloud/local/host"
	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/health"
	"github.com/slipway/slipway/internal/spec"
)

// Stack is a local stack in the Checkout. It is destroyed when its test ends.
type Stack struct {
	Cluster
	Name string
	// Env is added to make's environment.
	Env []string
	// Printed is all that make has printed for the stack.
	Printed string

	settings map[string]string
}

// NewStack returns a stack that is not up yet. Its file is Pulumi.<name>.yaml, if Set is never called.
func NewStack(t testing.TB, name string) *Stack {
	s := &Stack{Name: name, settings: map[string]string{"cloud": "local"}, Cluster: Cluster{
		Site: host.SiteOf(Checkout, name), Kubeconfig: filepath.Join(Checkout, ".slipway", name, "kubeconfig"),
		Image: "10.0.0.1/" + AppImage,
	}}
	t.Cleanup(func() {
		if s.Site.Exists() {
			if t.Failed() {
				s.explain(t)
			}
			if printed, err := s.Make("destroy"); err != nil {
				t.Errorf("make destroy: %v\n%s", err, printed)
			}
		}
	})
	return s
}

// Set gives top-level keys, without "slipway:", their values in YAML. An empty value removes the key.
func (s *Stack) Set(t testing.TB, keysAndValues ...string) *Stack {
	for i := 0; i < len(keysAndValues); i += 2 {
		s.settings[keysAndValues[i]] = keysAndValues[i+1]
	}
	text := "config:\n"
	for key, value := range s.settings {
		if value != "" {
			text += "  slipway:" + key + ": " + value + "\n"
		}
	}
	Check(t, os.WriteFile(filepath.Join(Checkout, "Pulumi."+s.Name+".yaml"), []byte(text), 0o644))
	return s
}

func (s *Stack) command(args ...string) (*exec.Cmd, *bytes.Buffer) {
	cmd, printed := exec.Command("make", append(args, "STACK="+s.Name)...), &bytes.Buffer{}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = Checkout, append(os.Environ(), s.Env...), printed, printed
	return cmd, printed
}

// Make runs a make target on the stack and returns what it printed.
func (s *Stack) Make(args ...string) (string, error) {
	cmd, printed := s.command(args...)
	err := cmd.Run()
	s.Printed += printed.String()
	return printed.String(), err
}

// Up runs make up, which must succeed.
func (s *Stack) Up(t testing.TB) string {
	t.Helper()
	start := time.Now()
	printed, err := s.Make("up")
	if err != nil {
		t.Fatalf("make up: %v\n%s", err, tail(printed, 40))
	}
	t.Logf("make up: %.1fs", time.Since(start).Seconds())
	return printed
}

// Refused runs a make target that must fail and print all the parts.
func (s *Stack) Refused(t testing.TB, target string, parts ...string) string {
	t.Helper()
	printed, err := s.Make(target)
	if err == nil {
		t.Fatalf("make %s succeeded:\n%s", target, tail(printed, 40))
	}
	Contains(t, printed, parts...)
	return printed
}

// Unchanged runs make up, which must change nothing.
func (s *Stack) Unchanged(t testing.TB) {
	t.Helper()
	if printed := s.Up(t); !regexp.MustCompile(`Resources:\s+\d+ unchanged`).MatchString(printed) {
		t.Fatalf("make up changed something:\n%s", tail(printed, 40))
	}
}

// KillUp runs make up, and kills it with Pulumi and its plugins once when returns nil.
func (s *Stack) KillUp(t testing.TB, when func() error) {
	t.Helper()
	cmd, printed := s.command("up")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	Check(t, cmd.Start())
	defer func() {
		// Plugins have process groups of their own, in the session that make leads.
		_, _ = command.Run(context.Background(), "pkill", "-KILL", "--session", fmt.Sprint(cmd.Process.Pid))
		if cmd.Wait() == nil {
			t.Errorf("make up finished before it could be killed:\n%s", tail(printed.String(), 20))
		}
	}()
	Eventually(t, 5*time.Minute, when)
}

// Pulumi runs the kit's Pulumi on the stack.
func (s *Stack) Pulumi(t testing.TB, args ...string) string {
	t.Helper()
	return Must(command.Run(t.Context(), append([]string{filepath.Join(Checkout, ".slipway", "bin", "pulumi"), "--stack", s.Name}, args...)...))(t)
}

// Reports returns what the machines last reported.
func (s *Stack) Reports(t testing.TB) health.Reports {
	t.Helper()
	return Must(health.NewReader(s.Site.Store(), spec.StatusPrefix).Read(t.Context()))(t)
}

// Kill cuts the power of machines.
func (c Cluster) Kill(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		Check(t, c.Site.Process(name).Kill(t.Context()))
	}
}

// Shell runs a script inside a machine.
func (c Cluster) Shell(machine, script string) (string, error) {
	return command.Run(context.Background(), c.Site.InMachine(machine, "sh", "-ec", script)...)
}

func (s *Stack) explain(t testing.TB) {
	status, _ := s.Make("status")
	t.Log(status)
	machines, _ := s.Site.Machines()
	for _, m := range machines {
		journal, _ := s.Shell(m.Name, "journalctl --unit=slipway-node --lines=15 --output=short-precise --no-hostname | cut -c8-400")
		t.Logf("%s:\n%s", m.Name, journal)
	}
}

func tail(text string, lines int) string {
	all := strings.Split(text, "\n")
	return strings.Join(all[max(0, len(all)-lines):], "\n")
}
