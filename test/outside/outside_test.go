//go:build e2e

// Package outside_test uses Slipway from other modules, and as a template.
package outside_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/cloud/local/host"
	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/kit"
	"github.com/slipway/slipway/internal/spec"
	h "github.com/slipway/slipway/test/harness"
)

func TestMain(m *testing.M) { h.Main(m) }

// TestFromOutside runs the code blocks of docs/library.md as they stand, with a local repository in GitHub's place.
func TestFromOutside(t *testing.T) {
	var blocks []string
	for _, match := range regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllSubmatch(h.Must(os.ReadFile("../../docs/library.md"))(t), -1) {
		blocks = append(blocks, string(match[1]))
	}
	template, fromGit, fromArchive, program, up := blocks[0], blocks[1], blocks[2], blocks[3], blocks[4]

	repository, modules := t.TempDir(), h.Must(command.Run(t.Context(), "go", "env", "GOMODCACHE"))(t)
	path := os.Getenv("PATH")
	for _, tool := range []string{"pulumi", "pulumi-language-go"} {
		path += ":" + filepath.Dir(h.Must(h.Must(kit.Open(os.Stderr))(t).Tool(t.Context(), tool))(t))
	}
	run := func(t *testing.T, dir, script string) string {
		return h.Must(command.Run(t.Context(), "env", "-C", dir, "GOPROXY=file://"+modules+"/cache/download", "GOSUMDB=off", "GOPRIVATE="+spec.Module,
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+spec.Module,
			"PULUMI_HOME="+t.TempDir(), "PULUMI_SKIP_UPDATE_CHECK=true", "PATH="+path, "STACK=dev",
			"sh", "-ec", script))(t)
	}
	run(t, repository, `tar -C `+h.Checkout+` -c --exclude=.slipway --exclude=.app . | tar -x
		git init -qb main; git add .; git -c user.name=test -c user.email=test@slipway.test commit -qm test; make dist`)
	cluster := func(t *testing.T, dir string) h.Cluster {
		c := h.Cluster{Site: host.SiteOf(dir, "dev"), Kubeconfig: filepath.Join(dir, ".slipway", "dev", "kubeconfig")}
		t.Cleanup(func() { h.Check(t, c.Site.Destroy(context.Background())) })
		return c
	}

	for name, get := range map[string]string{"git": fromGit, "archive": "cp " + repository + "/dist/slipway.tar.gz .\n" + fromArchive} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			c := cluster(t, dir)
			run(t, dir, "go mod init example.test/platform/v2\n"+get)
			h.Check(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte(program), 0o644))
			run(t, dir, up)
			c.Nodes(t, "control-plane-0", "web-0")
			h.Contains(t, run(t, dir, "go tool slipway status"), "web-0")
			run(t, dir, "go tool slipway destroy")
		})
	}
	t.Run("template", func(t *testing.T) {
		dir := t.TempDir()
		c := cluster(t, dir)
		run(t, dir, strings.Replace(strings.TrimSpace(template), "https://"+spec.Module, repository, 1)+" --yes")
		h.Contains(t, run(t, dir, "cat Pulumi.yaml"), "name: platform")
		h.Contains(t, run(t, dir, "make summary"), "| control-plane | 3 | medium |", "```mermaid")
		run(t, dir, "make up")
		c.Nodes(t, append(h.Names("control-plane", 3), h.Names("general", 2)...)...)
		run(t, dir, "test -x plugins/pulumi-resource-slipway; make destroy")
	})
}
