//go:build e2e

package rehearsed

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// Step is one of a preview.
type Step struct {
	Op, URN     string
	DiffReasons []string
	NewState    struct {
		Dependencies []string
		Inputs       map[string]any
	}
}

// Resource returns the last word of the resource's type, and its name with no "pool-" before it.
func (s Step) Resource() (kind, name string) {
	parts := strings.Split(s.URN, "::")
	return parts[2][strings.LastIndex(parts[2], ":")+1:], strings.TrimPrefix(parts[3], "pool-")
}

// Plan previews changes. It returns the steps, or else why they were refused.
func (s Driver) Plan(t *testing.T, changes string) (steps []Step, refusal string) {
	t.Helper()
	stdout, stderr, err := s.Try(t, changes, "preview", "--json", "--show-sames")
	var preview struct {
		Steps       []Step
		Diagnostics []struct{ Message string }
	}
	if json.Unmarshal([]byte(stdout), &preview) != nil {
		t.Fatalf("%v\n%s%s", err, stdout, stderr)
	}
	if err == nil {
		return preview.Steps, ""
	}
	for _, d := range preview.Diagnostics {
		refusal += d.Message
	}
	return nil, "refused: " + refusal
}

// Order lists what a plan does to machines, in the words of touch. What stands after a ">" waits for something just before it,
// and what has commas between may happen at once. The engine deletes last.
func Order(steps []Step, touch func(Step) string) string {
	touches, needs := map[string]string{}, map[string][]string{}
	for _, s := range steps {
		touches[s.URN] += touch(s)
		needs[s.URN] = append(needs[s.URN], s.NewState.Dependencies...)
	}
	ends := map[string]int{}
	var end func(urn string) int
	end = func(urn string) int {
		if _, known := ends[urn]; !known {
			n := 0
			for _, earlier := range needs[urn] {
				n = max(n, end(earlier))
			}
			ends[urn] = n + min(len(touches[urn]), 1)
		}
		return ends[urn]
	}
	rounds := make([][]string, len(touches)+1)
	for urn, touch := range touches {
		if strings.HasPrefix(touch, "delete") {
			rounds[len(touches)] = append(rounds[len(touches)], touch)
		} else if touch != "" {
			rounds[end(urn)] = append(rounds[end(urn)], touch)
		}
	}
	var texts []string
	for _, round := range rounds {
		if slices.Sort(round); len(round) > 0 {
			texts = append(texts, strings.Join(round, ", "))
		}
	}
	return strings.Join(texts, " > ")
}
