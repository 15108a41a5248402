package oci

import (
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"sigs.k8s.io/yaml"

	"github.com/slipway/slipway/components"
	ocicloud "github.com/slipway/slipway/internal/cloud/oci"
	"github.com/slipway/slipway/internal/controller"
	"github.com/slipway/slipway/internal/spec"
)

// controllerVersions holds a release for each minor of Kubernetes, oldest first. A release runs on later minors too.
var controllerVersions = []components.Version{"1.33.2", "1.34.2", "1.35.0"}

func (own *Settings) checkControllerVersion(kubernetes string, p *components.Problems) {
	fits := func(v components.Version) bool { return spec.Minor(string(v)) <= spec.Minor(kubernetes) }
	if own.ControllerVersion != "" {
		if !fits(own.ControllerVersion) && !p.Has("kubernetes.version", "oci.controllerVersion") {
			p.Add("oci.controllerVersion", own.ControllerVersion, "it must not be of a later minor than Kubernetes %s", kubernetes)
		}
		return
	}
	for _, version := range controllerVersions {
		if fits(version) {
			own.ControllerVersion = version
		}
	}
}

// Integration implements components.Cloud.
func (c *Cloud) Integration(ctx *pulumi.Context, name string, opts ...pulumi.ResourceOption) (*components.Integration, error) {
	for _, step := range []func(*pulumi.Context, string, []pulumi.ResourceOption) error{c.addHomeProvider, c.addGroupTag, c.allowExpiry} {
		if err := step(ctx, name, opts); err != nil {
			return nil, err
		}
	}
	// The config names the network, which is made later.
	config, resolve := pulumi.DeferredOutput[string](ctx.Context())
	c.config, c.resolveConfig = config.Untyped().(pulumi.StringOutput), resolve
	return &components.Integration{Controller: true, Manifests: c.config.ApplyT(func(config string) ([]string, error) {
		return controller.Controller{
			Cloud: "oci", Image: "ghcr.io/oracle/cloud-provider-oci:v" + string(c.own.ControllerVersion),
			Command: "/usr/local/bin/oci-cloud-controller-manager", Config: config,
			Rules: []string{
				`{apiGroups: [""], resources: [serviceaccounts], verbs: [get, list, watch]}`,
				// For the certificates that Services name.
				`{apiGroups: [""], resources: [secrets], verbs: [get]}`,
			},
		}.Manifests(c.settings.Mirror.Images)
	}).(pulumi.StringArrayOutput)}, nil
}

// kubernetesConfig returns the file that the cloud controller and the CSI driver read.
func (c *Cloud) kubernetesConfig() pulumi.StringOutput { return c.config }

func (c *Cloud) describeToKubernetes() pulumi.StringOutput {
	type tags struct {
		Freeform map[string]string            `json:"freeform"`
		Defined  map[string]map[string]string `json:"defined,omitempty"`
	}
	type balancers struct {
		Disabled bool   `json:"disabled"`
		Subnet   string `json:"subnet1,omitempty"`
	}
	ids := pulumi.StringArray{c.vcnID, pulumi.String("")}
	if s := c.subnets[servicesUse]; s != nil {
		ids[1] = s.id
	}
	freeform := map[string]string{ocicloud.KubernetesTag: c.bucket.Name}
	maps.Copy(freeform, c.settings.Tags)
	return ids.ToStringArrayOutput().ApplyT(func(ids []string) (string, error) {
		text, err := yaml.Marshal(struct {
			InstancePrincipals bool            `json:"useInstancePrincipals"`
			Compartment        string          `json:"compartment"`
			VCN                string          `json:"vcn"`
			Balancers          balancers       `json:"loadBalancer"`
			Tags               map[string]tags `json:"tags"`
		}{true, c.own.CompartmentID, ids[0], balancers{ids[1] == "", ids[1]}, map[string]tags{
			"loadBalancer": {Freeform: freeform},
			"blockVolume":  {freeform, map[string]map[string]string{c.bucket.Name: {ocicloud.GroupTag: volumesTag}}},
		}})
		return string(text), err
	}).(pulumi.StringOutput)
}
