//go:build e2e

package bench_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/slipway/slipway/internal/command"
	"github.com/slipway/slipway/internal/spec"
	"github.com/slipway/slipway/test/harness"
)

// idleness is what one machine's agent uses while nothing happens.
type idleness struct {
	MemoryMiB  float64 `json:"memory_mib"`
	CPUPercent float64 `json:"cpu_percent"`
	// StoreCalls and APICalls are per hour. The first includes what else the agent asks of the cloud.
	StoreCalls float64 `json:"store_calls_per_hour"`
	APICalls   float64 `json:"api_calls_per_hour"`
}

// idle watches a worker and the control plane for as long as a worker's heartbeat. The API servers must log each request.
func (s slipway) idle(t testing.TB) map[string]idleness {
	time.Sleep(30 * time.Second)
	names := append(harness.Names("control-plane", 3), "general-0")
	ticks := func(name string) (n float64) {
		harness.Must(fmt.Sscan(harness.Must(s.Shell(name, `set -- $(cat /proc/$(systemctl show -P MainPID slipway-node)/stat); echo $((${14}+${15}))`))(t), &n))(t)
		return n
	}
	before, rules := map[string]float64{}, "table ip bench { chain in { type filter hook input priority 0;\n"
	for _, name := range names {
		// A request is a packet to the gateway that starts with GET, PUT or POST.
		rules += fmt.Sprintf("ip saddr %s tcp dport 80 @ih,0,32 { 0x47455420, 0x50555420, 0x504f5354 } counter comment %q\n", harness.Must(s.Site.Machine(name))(t).Address, name)
		before[name] = ticks(name)
	}
	harness.Must(command.Feed(t.Context(), rules+"}; }\n", s.Site.InHub("nft", "-f", "-")...))(t)
	since := time.Now().Unix()
	time.Sleep(spec.WorkerHeartbeat)
	perHour := float64(time.Hour / spec.WorkerHeartbeat)
	counters, all := harness.Must(command.Run(t.Context(), s.Site.InHub("nft", "list", "table", "ip", "bench")...))(t), map[string]idleness{}
	var requests string
	for _, name := range names[:3] {
		log := harness.Must(s.Shell(name, fmt.Sprintf(`journalctl -o cat -u kube-apiserver --since @%d | grep -E 'userAgent="(slipway-node|Go-http-client)'`, since)))(t)
		requests += strings.ReplaceAll(log, "127.0.0.1", harness.Must(s.Site.Machine(name))(t).Address.String())
	}
	for _, name := range names {
		i := idleness{CPUPercent: (ticks(name) - before[name]) / spec.WorkerHeartbeat.Seconds()}
		i.APICalls = perHour * float64(strings.Count(requests, fmt.Sprintf(`srcIP="%s:`, harness.Must(s.Site.Machine(name))(t).Address)))
		harness.Must(fmt.Sscan(harness.Must(s.Shell(name, `ps -o rss= $(systemctl show -P MainPID slipway-node)`))(t), &i.MemoryMiB))(t)
		harness.Must(fmt.Sscan(regexp.MustCompile(`packets (\d+) bytes \d+ comment "` + name).FindStringSubmatch(counters)[1], &i.StoreCalls))(t)
		i.MemoryMiB, i.StoreCalls = i.MemoryMiB/1024, i.StoreCalls*perHour
		all[name] = i
	}
	return all
}
