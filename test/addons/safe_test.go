//go:build e2e && slow

package addons_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/components/addons"
	h "github.com/slipway/slipway/test/harness"
)

var (
	needsRole      = regexp.MustCompile(`^(Deployment|DaemonSet) .*/(.*-csi-controller|cluster-autoscaler)$`)
	onControlPlane = regexp.MustCompile(`"nodeSelector":{[^}]*control-plane`)
	// NVIDIA's operator is told the repositories of its parts, and cert-manager the image of its solver.
	imageName = regexp.MustCompile(`(?:"image":"|-image=|"repository":")([^"]*[:/][^"]*)"`)
)

// safe checks who reaches a machine's credentials, and that nobody is made an admin.
func safe(t *testing.T, objects []map[string]any) {
	for _, object := range objects {
		text, who := string(h.Must(json.Marshal(object))(t)), identity(object)
		onHost := strings.Contains(text, `"hostNetwork":true`)
		if onHost && !strings.Contains(who, " "+addons.System+"/") {
			t.Errorf("%s is on the host's network", who)
		}
		if needsRole.MatchString(who) && (!onHost || !onControlPlane.MatchString(text)) {
			t.Errorf("%s cannot reach the control plane's credentials", who)
		}
		if strings.Contains(text, `"name":"cluster-admin"`) {
			t.Errorf("%s makes a cluster admin", who)
		}
	}
}

// imagesAreMirrored checks that images come from the user's mirror if there is one, and are among those that make airgap copies if it does.
func imagesAreMirrored(t *testing.T, objects []map[string]any, hasMirror bool) {
	var copied []string
	for _, object := range objects {
		data, _ := addons.AsValues(object["data"])
		if identity(object) == "ConfigMap kube-system/addon-images" {
			copied = strings.Fields(fmt.Sprint(data["images"]))
		} else if data["1_helm_override.yaml"] != nil {
			sameImages(t, data["0_piraeus_datastore_images.yaml"], data["1_helm_override.yaml"])
			sameImages(t, data["0_sig_storage_images.yaml"], data["2_helm_override.yaml"])
		}
	}
	for _, object := range objects {
		// These parts of NVIDIA's operator run only for virtual machines, or are off.
		if spec, _ := addons.AsValues(object["spec"]); object["kind"] == "ClusterPolicy" {
			for part := range strings.FieldsSeq("ccManager dcgm gdrcopy gds kataManager kataSandboxDevicePlugin nodeStatusExporter sandboxDevicePlugin vfioManager vgpuDeviceManager vgpuManager") {
				delete(spec, part)
			}
		}
		for _, match := range imageName.FindAllStringSubmatch(string(h.Must(json.Marshal(object))(t)), -1) {
			image, _, _ := strings.Cut(match[1], "@")
			if hasMirror && !strings.HasPrefix(image, mirrored) || copied != nil && !slices.Contains(copied, image) {
				t.Errorf("%s pulls %s, which is not in the mirror", identity(object), image)
			}
		}
	}
}

// sameImages compares a list of Piraeus's images with the one that Slipway writes for a mirror.
func sameImages(t *testing.T, theirs, ours any) {
	var lists [2]struct {
		Base       string
		Components map[string]struct{ Image, Tag string }
	}
	for i, text := range []any{theirs, ours} {
		h.Check(t, yaml.Unmarshal([]byte(fmt.Sprint(text)), &lists[i]))
	}
	if lists[0].Base = mirrored + lists[0].Base; fmt.Sprint(lists[0]) != fmt.Sprint(lists[1]) {
		t.Errorf("the chart has %v, and Slipway %v", lists[0], lists[1])
	}
}
