//go:build e2e

package aws_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/slipway/slipway/test/rehearsed"
)

func TestChanges(t *testing.T) {
	t.Parallel()
	s := start(t, "changes", "prod", base)
	s.send("route53", http.MethodPost, "/2013-04-01/hostedzone",
		"<CreateHostedZoneRequest><Name>example.com</Name><CallerReference>1</CallerReference></CreateHostedZoneRequest>")
	s.run("", up...)

	t.Run("a newer image changes no machine until the setting changes", func(t *testing.T) {
		old := value(s.call("ec2", "DescribeImages", "Owner.1=self"), "imageId")
		newer := value(s.call("ec2", "CopyImage", "SourceImageId="+old, "SourceRegion="+s.region, "Name=hardened-2"), "imageId")
		s.run("", "preview", "--refresh", "--expect-no-changes")
		steps, refusal := s.Plan(t, "controlPlane: {image: self/hardened*}")
		if !slices.ContainsFunc(steps, func(s rehearsed.Step) bool {
			return touch(s) == "replace control-plane-0" && s.NewState.Inputs["ami"] == newer
		}) {
			t.Errorf("no machine moves to %s: %s%s", newer, rehearsed.Order(steps, touch), refusal)
		}
	})

	t.Run("plans", func(t *testing.T) {
		for _, change := range slices.Sorted(maps.Keys(changes)) {
			if key, _ := parse(change); thorough || strings.HasPrefix(change, always) {
				t.Run(key, func(t *testing.T) { s.checkPlan(t, change) })
			}
		}
	})

	// moto refuses a second holder of an address or a volume, as AWS does.
	volumes, first := s.etcdVolumes(), s.instances()
	change, replaced := "etcd: {size: large}, nodePools: {general: {size: small, count: 1}}", 1
	args := append(slices.Clone(up), "--replace", "urn:pulumi:changes::slipway::slipway:index:EtcdCluster$aws:ec2/instance:Instance::etcd-1")
	if thorough {
		change, replaced = change+", controlPlane: {image: null}", 4
	}
	if down := s.mostDown(func() { s.run(change, args...) }); down != 1 {
		t.Errorf("%d core machines were down at once", down)
	}
	now := s.instances()
	if gone := slices.DeleteFunc(first, func(old instance) bool {
		return slices.ContainsFunc(now, func(i instance) bool { return i.ID == old.ID })
	}); len(gone) != replaced+1 {
		t.Errorf("want %d core machines replaced and one worker ended, but these are gone: %v", replaced, gone)
	}
	if thorough {
		lost := now[slices.IndexFunc(now, func(i instance) bool { return i.Address == "10.0.0.20" })]
		s.call("ec2", "TerminateInstances", "InstanceId.1="+lost.ID)
		s.run(change, append(slices.Clone(up), "--refresh")...)
	}
	if got := s.etcdVolumes(); len(got) != 3 || !maps.Equal(got, volumes) {
		t.Errorf("etcd's volumes by address were %v and are %v", volumes, got)
	}
	s.run(change, "preview", "--refresh", "--expect-no-changes")
}

func (s stack) checkPlan(t *testing.T, change string) {
	t.Parallel()
	key, nested := parse(change)
	steps, refusal := s.Plan(t, nested)
	got, want := rehearsed.Order(steps, touch)+refusal, changes[change]
	if part, refused := strings.CutPrefix(want, "refused: "); got != want && (!refused || !strings.Contains(refusal, part) || !strings.Contains(refusal, key)) {
		t.Errorf("%s\n got: %s\nwant: %s", change, got, want)
	}
}

func (a account) etcdVolumes() map[string]string {
	volumes := map[string]string{}
	for _, i := range a.instances() {
		if len(i.Disks) > 1 {
			volumes[i.Address] = i.Disks[1].Volume
		}
	}
	return volumes
}

// mostDown returns the most core machines that were not running at once during a change.
func (a account) mostDown(change func()) (most int) {
	running := func() int {
		return len(values(a.call("ec2", "DescribeInstances", append(where("tag:Role", "etcd", "control-plane"),
			"Filter.2.Name=instance-state-name", "Filter.2.Value.1=running")...), "instanceId"))
	}
	all, done := running(), make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(2 * time.Second):
				most = max(most, all-running())
			}
		}
	})
	defer watcher.Wait()
	defer close(done)
	change()
	return most
}
