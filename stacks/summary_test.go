package stacks_test

import (
	"strings"
	"testing"

	"github.com/slipway/slipway/test/mock"
)

func TestSummary(t *testing.T) {
	run := build(t, &mock.Run{}, "etcd: {count: 3}, nodePools: {end: {count: 2, cpus: 3, memoryGiB: 5}}")
	text, _ := run.Outputs["summary"].Value.(string)
	for _, want := range []string{
		"## dev\n\nKubernetes 1.34.3 on local, with a private API.\n",
		"| etcd | 3 | small |\n| control-plane | 3 | medium |\n| end | 2 | medium, 3 CPUs, 5 GiB |\n",
		"|---|---|---|---|\n| 10.0.0.0/16 | balancer | tcp 6443 | API for people |\n",
		"| etcd | etcd | tcp 2379 to 2380 | etcd between members |\n",
		"```mermaid\nflowchart LR\n", `control --> etcd[("etcd: 3")]`, `pool2["end: 2"] --> control`,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
	if run.Outputs["summary"].Secret {
		t.Error("the summary is secret")
	}
}
