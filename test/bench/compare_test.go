//go:build e2e

package bench_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/release"
	"github.com/slipway/slipway/test/harness"
)

var rounds = flag.Int("rounds", 3, "how often each side runs")

// A side builds clusters of three control planes. Each of its jobs is prepared first, and timed from the call
// of the function that it returns.
type side interface {
	create(t testing.TB, v release.Versions, workers int) func()
	upgrade(t testing.TB, v release.Versions) func()
	cluster() harness.Cluster
}

// comparison holds seconds.
type comparison struct {
	Slipway []float64 `json:"slipway_s"`
	Kubeadm []float64 `json:"kubeadm_s"`
	Ratio   float64   `json:"ratio"`
}

type figures struct {
	// CreateRatio is the lower of the two sizes'.
	CreateRatio  float64                `json:"create_ratio"`
	UpgradeRatio float64                `json:"upgrade_ratio"`
	Preview      float64                `json:"preview_s"`
	Cores        int                    `json:"cores"`
	Jobs         map[string]*comparison `json:"jobs"`
	Previews     []float64              `json:"previews_s"`
	Idle         map[string]idleness    `json:"idle"`
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func timed(work ...func()) float64 {
	start := time.Now()
	for _, w := range work {
		w()
	}
	return time.Since(start).Seconds()
}

// BenchmarkClusters has a sub-benchmark per run, so that -bench can pick some. Each must run once: -benchtime=1x.
func BenchmarkClusters(b *testing.B) {
	f := figures{Cores: runtime.NumCPU(), Jobs: map[string]*comparison{}}
	preloaded := &preload{owner: b}
	compare := func(name string, job func(t testing.TB, s side) float64) *comparison {
		c := &comparison{}
		for range *rounds {
			b.Run(name+"/slipway", func(b *testing.B) { c.Slipway = append(c.Slipway, job(b, newSlipway(b))) })
			b.Run(name+"/kubeadm", func(b *testing.B) { c.Kubeadm = append(c.Kubeadm, job(b, &kubeadm{preload: preloaded})) })
		}
		if ours := median(c.Slipway); ours > 0 {
			c.Ratio = median(c.Kubeadm) / ours
		}
		if len(c.Slipway)+len(c.Kubeadm) == 0 {
			return c // -bench has left it out
		}
		fmt.Printf("%s: Slipway %.1f s %.1f, kubeadm %.1f s %.1f: %.2f times as fast\n", name, median(c.Slipway), c.Slipway, median(c.Kubeadm), c.Kubeadm, c.Ratio)
		f.Jobs[name] = c
		return c
	}
	create := func(workers int) func(testing.TB, side) float64 {
		return func(t testing.TB, s side) float64 {
			return timed(s.create(t, newer, workers), func() { await(t, s.cluster(), newer, 3+workers) })
		}
	}
	f.CreateRatio = min(compare("create-2", create(2)).Ratio, compare("create-10", create(10)).Ratio)
	f.UpgradeRatio = compare("upgrade", func(t testing.TB, s side) float64 {
		s.create(t, older, 2)()
		await(t, s.cluster(), older, 5)
		s.cluster().Deploy(t)
		return timed(s.upgrade(t, newer), func() { await(t, s.cluster(), newer, 5) })
	}).Ratio

	b.Run("preview", func(b *testing.B) {
		s := newSlipway(b)
		s.create(b, newer, 2)()
		for range 5 {
			f.Previews = append(f.Previews, timed(func() { s.Pulumi(b, "preview", "--expect-no-changes") }))
		}
		f.Preview = median(f.Previews)
		fmt.Printf("preview: %.2f s %.2f\n", f.Preview, f.Previews)
	})
	b.Run("idle", func(b *testing.B) {
		s := newSlipway(b)
		s.Set(b, "kubernetes", "{flags: {apiServer: {v: 3}}}", "nodePools", "{general: {count: 2}}").Up(b)
		f.Idle = s.idle(b)
		fmt.Printf("idle: %+v\n", f.Idle)
	})
	write(b, result, string(harness.Must(json.MarshalIndent(f, "", "  "))(b))+"\n")
}

// await is the finishing line of both sides: every node is ready, schedulable and on the version, and DNS answers a worker.
func await(t testing.TB, c harness.Cluster, v release.Versions, count int) {
	api := c.Client(t).CoreV1().Nodes()
	harness.Eventually(t, 10*time.Minute, func() error {
		nodes, err := api.List(t.Context(), meta.ListOptions{})
		if err != nil {
			return err
		}
		done := slices.DeleteFunc(nodes.Items, func(n core.Node) bool {
			return !harness.Schedulable(n) || !strings.HasPrefix(n.Status.NodeInfo.KubeletVersion, "v"+v.Kubernetes)
		})
		if len(done) != count {
			return fmt.Errorf("%d of %d nodes are done", len(done), count)
		}
		_, err = command.Run(t.Context(), c.Site.InMachineNetwork("general-0", harness.AppPath(), "resolve", "10.96.0.10:53", "kubernetes.default.svc.cluster.local.")...)
		return err
	})
}
