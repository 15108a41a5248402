//go:build e2e

package aws_test

import (
	"slices"

	"github.com/slipway/slipway/test/rehearsed"
)

// touch says what a step does to a machine or a pool, or nothing.
func touch(s rehearsed.Step) string {
	kind, name := s.Resource()
	switch {
	case kind == "Volume" && s.Op == "replace":
		return "wipe " + name
	case kind != "Instance" && kind != "Group" || !slices.Contains([]string{"create", "update", "replace", "delete"}, s.Op):
		return ""
	case s.Op != "update":
		return s.Op + " " + name
	case slices.Contains(s.DiffReasons, "instanceType") || slices.Contains(s.DiffReasons, "userData"):
		return "restart " + name
	case slices.Contains(s.DiffReasons, "launchTemplate"):
		return "roll " + name
	}
	return "adjust " + name
}
