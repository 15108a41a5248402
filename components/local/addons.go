package local

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/addons"
	"github.com/slipway/slipway/internal/settings"
)

// The images of the local-path class: its provisioner, and the shell that makes and removes directories.
const (
	ProvisionerImage = "docker.io/rancher/local-path-provisioner:v0.0.37"
	ShellImage       = "docker.io/library/busybox:1.37.0"
)

// CheckAddons implements components.AddonCloud.
func (c *Cloud) CheckAddons(p *components.Problems) {
	c.settings.RequireAddonMirror(p)
	if c.settings.Addons.GPU != nil {
		p.Say("addons.gpu", settings.Set, "cloud local gives machines no GPU; remove it")
	}
}

// Drivers implements components.AddonCloud. A volume is a directory on one machine.
func (c *Cloud) Drivers(_ *pulumi.Context, _ string, args *components.DriverArgs, _ ...pulumi.ResourceOption) (addons.Drivers, error) {
	s := c.settings.Addons.Storage
	if s == nil {
		return addons.Drivers{}, nil
	}
	const provisioner = "rancher.io/local-path"
	class := s.Class("local-path", provisioner, true, nil)
	delete(class, "allowVolumeExpansion") // a directory has no size
	return addons.Drivers{Storage: &addons.Addon{
		Images: []string{ProvisionerImage, ShellImage}, Objects: []addons.Values{class},
		Releases: []addons.Release{{
			Name: "local-path", Namespace: "local-path", Privileged: true, Overrides: s.Overrides,
			Chart: "oci://ghcr.io/rancher/local-path-provisioner/charts/local-path-provisioner:0.0.37",
			Values: addons.Nest(addons.Values{
				"image.repository": addons.Repository(ProvisionerImage), "helperImage.repository": addons.Repository(ShellImage),
				"helperImage.tag": addons.Tag(ShellImage), "storageClass.create": false, "storageClass.provisionerName": provisioner,
				"podAnnotations": addons.RestartOn(args.Authority),
				"tolerations":    c.settings.ForAddons().Anywhere(), "configmap.helperPod.tolerations": []addons.Values{{"operator": "Exists"}},
			}),
		}},
	}}, nil
}
