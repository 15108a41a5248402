// Package controller writes the manifests of a cloud controller, for any cloud that has one.
package controller

import (
	_ "embed" // for controller.yaml
	"strings"
	"text/template"

	"github.com/slipway/slipway/internal/spec"
)

//go:embed controller.yaml
var text string

var manifests = template.Must(template.New("").Parse(text))

// Controller runs on every control-plane machine, with that machine's credentials.
type Controller struct {
	// Cloud is the value of --cloud-provider.
	Cloud, Image string
	// Command is needed if the image names none. Config is the text of --cloud-config, if any, and is no secret.
	Command, Config string
	// Rules are those of its ClusterRole that not every controller needs, each in YAML on one line.
	Rules []string
}

// Manifests returns the YAML documents. mirror is the URL of an image mirror, or empty.
func (c Controller) Manifests(mirror string) ([]string, error) {
	c.Image = spec.Mirror{Images: mirror}.Image(c.Image)
	var b strings.Builder
	err := manifests.Execute(&b, struct {
		Controller
		Port   int
		Digest string
	}{c, spec.ProxyPort, spec.Digest([]byte(c.Config))[:16]})
	return strings.Split(b.String(), "---\n"), err
}
