//go:build e2e

package oci_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/slipway/slipway/test/rehearsed"
)

// touch says what a step does to a machine or a pool, or nothing.
func touch(s rehearsed.Step) string {
	kind, name := s.Resource()
	switch {
	case kind == "Volume" && s.Op == "replace":
		return "wipe " + name
	case kind == "Members" && s.Op == "update":
		return "roll " + name
	case kind != "Instance" && kind != "InstancePool" || s.Op == "same" || strings.Contains(s.Op, "-"):
		return ""
	case s.Op != "update":
		return s.Op + " " + name
	case slices.Contains(s.DiffReasons, "shapeConfig"):
		return "restart " + name
	}
	return "adjust " + name
}

func inTurn(verb, group string) string {
	return strings.NewReplacer("V", verb, "G", group).Replace("V G-0 > V G-1 > V G-2")
}

func TestChanges(t *testing.T) {
	t.Parallel()
	s := start(t, "changes", "oci", "")
	s.Must(t, "", up...)
	s.PublishImage()
	t.Run("a newer image changes nothing", func(t *testing.T) { s.Must(t, "", unchanged...) })

	for change, want := range map[string]string{
		"etcd: {size: large}":                                inTurn("restart", "etcd"),
		"etcd: {diskGiB: 80}":                                inTurn("replace", "etcd"),
		"controlPlane: {image: ocid1.image.oc1..other}":      inTurn("replace", "control-plane"),
		"controlPlane: {size: VM.Standard.A1.Flex, cpus: 2}": inTurn("replace", "control-plane"),
		"nodePools: {general: {count: 5}}":                   "adjust general",
		"nodePools: {general: {memoryGiB: 32}}":              "adjust general > roll general",
		"kubernetes: {version: 1.35.5}":                      "",
		"api: {allowFrom: [198.51.100.0/24]}":                "",
		"oci: {bastion: {allowFrom: [198.51.100.0/24]}}":     "",
		"oci: {etcdBalancer: {allowFrom: [10.1.0.0/24]}}":    "",
		"oci: {compartmentId: ocid1.compartment.oc1..other}": "refused: compartmentId",
		`"oci:region": us-phoenix-1`:                         "refused: region",
	} {
		t.Run(change, func(t *testing.T) {
			steps, refusal := s.Plan(t, change)
			got := rehearsed.Order(steps, touch) + refusal
			if part, refused := strings.CutPrefix(want, "refused: "); got != want && (!refused || !strings.Contains(refusal, part)) {
				t.Errorf("\n got: %s\nwant: %s", got, want)
			}
		})
	}

	// The emulator refuses a second holder of an address or a volume, as OCI does.
	volumes, first := s.volumesByAddress(), s.All("instances")
	const change = "etcd: {diskGiB: 80, volumeGiB: 100}, controlPlane: {size: large}, nodePools: {general: {count: 2, memoryGiB: 32}}, tags: {team: platform}"
	s.Must(t, change, up...)
	var kept []string
	for _, old := range first {
		for _, same := range s.All("instances", "id", old.Text("id")) {
			kept = append(kept, same.Text("displayName"))
		}
	}
	if got := strings.Join(slices.Sorted(slices.Values(kept)), " "); got != "changes-control-plane-0 changes-control-plane-1 changes-control-plane-2" || len(s.All("instances")) != 8 {
		t.Errorf("%d instances, of which these were there before: %s", len(s.All("instances")), got)
	}
	if got := s.volumesByAddress(); len(got) != 3 || !maps.Equal(got, volumes) {
		t.Errorf("etcd's volumes were %v and are %v", volumes, got)
	}
	s.Must(t, change, unchanged...)
}

func (s stack) volumesByAddress() map[string]string {
	volumes := map[string]string{}
	for _, attachment := range s.All("volumeAttachments") {
		volumes[s.All("vnics", "instanceId", attachment.Text("instanceId"))[0].Text("privateIp")] = attachment.Text("volumeId")
	}
	return volumes
}
