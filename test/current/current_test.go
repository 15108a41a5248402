//go:build e2e

// Package current_test runs the Kubernetes releases that must be compiled.
package current_test

import (
	"strings"
	"testing"

	"github.com/slipway/slipway/internal/release"
	h "github.com/slipway/slipway/test/harness"
)

func TestMain(m *testing.M) {
	var built []release.Versions
	for _, version := range release.BuiltKubernetes {
		built = append(built, release.Defaults)
		built[len(built)-1].Kubernetes = version
	}
	h.Main(m, built...)
}

func TestVersions(t *testing.T) {
	for _, version := range release.BuiltKubernetes {
		t.Run(version, func(t *testing.T) {
			s := h.NewStack(t, "v"+strings.ReplaceAll(version, ".", "-"))
			s.Set(t, "kubernetes", "{version: "+version+"}", "nodePools", "{general: {count: 2}}").Up(t)
			for _, node := range s.Nodes(t, append(h.Names("control-plane", 3), h.Names("general", 2)...)...) {
				h.Contains(t, node.Status.NodeInfo.KubeletVersion, "v"+version)
			}
			h.Contains(t, s.Run(t, "get --raw /version"), "v"+version)
			s.Unchanged(t)
			s.Works(t)
			s.Safe(t, "general-0", "control-plane-1", "control-plane-0")
		})
	}
}
