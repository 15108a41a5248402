package openshift

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Session is one operation of the provider.
type Session struct {
	// Installer is the command that stands for openshift-install.
	Installer []string
	// Credentials are those of whoever runs Pulumi, as aws.Credentials in JSON.
	Credentials string
	// Rehearsal says that no machine boots, so there is no API and no release.
	Rehearsal      bool
	Progress, Warn func(message string)
	// Patience is the unit of every limit on a wait: a minute, except in tests.
	Patience time.Duration
}

// until tries again while try fails, for some minutes, and shows why it is waiting.
func (s Session) until(ctx context.Context, minutes int, try func() error) error {
	for deadline := time.Now().Add(time.Duration(minutes) * s.Patience); ; {
		err := try()
		if _, final := errors.AsType[hopeless](err); err == nil || final || time.Now().After(deadline) {
			return err
		}
		s.Progress(err.Error())
		select {
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		case <-time.After(s.Patience / 12):
		}
	}
}

// hopeless is an error that waiting does not end.
type hopeless struct{ error }

// directory is where the installer works. It holds keys, so it lasts for one operation.
type directory struct {
	Session
	path string
	env  []string
}

// in calls do with a new directory that holds some files. The installer gets env on top of the provider's own.
func (s Session) in(files map[string]string, env []string, do func(directory) error) error {
	path, err := os.MkdirTemp("", "slipway-openshift-")
	if err != nil {
		return err
	}
	d := directory{s, path, env}
	for name, text := range files {
		err = errors.Join(err, d.write(name, []byte(text)))
	}
	if err == nil {
		err = do(d)
	}
	return errors.Join(err, os.RemoveAll(path))
}

func (d directory) write(name string, data []byte) error {
	path := filepath.Join(d.path, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
}

func (d directory) read(name string) (string, error) {
	data, err := os.ReadFile(filepath.Join(d.path, name))
	return string(data), err
}

// run returns what the installer prints. Its log is shown as progress, and the end of it in an error.
func (d directory) run(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, d.Installer[0], slices.Concat(d.Installer[1:], args, []string{"--dir", d.path})...)
	var printed bytes.Buffer
	cmd.Stdout, cmd.Env = &printed, append(os.Environ(), d.env...)
	log, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", fmt.Errorf("put the openshift-install of the release that you want on PATH: %w", err)
	}
	var last []string
	for reader := bufio.NewReader(log); err == nil; {
		var line string
		line, err = reader.ReadString('\n')
		// It logs kubeadmin's.
		if line = strings.TrimSpace(line); line != "" && !strings.Contains(line, "and password: ") {
			d.Progress(line)
			last = append(last[max(0, len(last)-29):], line)
		}
	}
	if err := cmd.Wait(); err != nil {
		return "", fmt.Errorf("openshift-install %s: %w\n%s", strings.Join(args, " "), err, strings.Join(last, "\n"))
	}
	return printed.String(), nil
}
