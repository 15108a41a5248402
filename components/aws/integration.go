package aws

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ecr"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"golang.org/x/mod/semver"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/internal/controller"
	"github.com/slipway/slipway/internal/spec"
)

// controllerVersions holds a published image for each minor of Kubernetes. Not every release has one.
var controllerVersions = map[string]components.Version{
	"v1.33": "1.33.0", "v1.34": "1.34.3", "v1.35": "1.35.2", "v1.36": "1.36.1", "v1.37": "1.37.0",
}

func (own *Settings) checkControllerVersion(kubernetes string, p *components.Problems) {
	if own.ControllerVersion == "" {
		own.ControllerVersion = controllerVersions[semver.MajorMinor("v"+kubernetes)]
	} else if behind := spec.Minor(kubernetes) - spec.Minor(string(own.ControllerVersion)); behind != 0 && behind != 1 &&
		!p.Has("kubernetes.version", "aws.controllerVersion") {
		p.Add("aws.controllerVersion", own.ControllerVersion, "it must be of the minor of Kubernetes %s or of the one before", kubernetes)
	}
}

// Integration implements components.Cloud.
func (c *Cloud) Integration(ctx *pulumi.Context, name string, opts ...pulumi.ResourceOption) (*components.Integration, error) {
	integration := &components.Integration{Controller: true, Issuer: c.issuer(), Registries: []string{"*.dkr.ecr.*." + c.domain}}
	image := "registry.k8s.io/provider-aws/cloud-controller-manager:v" + string(c.own.ControllerVersion)
	mirror := pulumi.String(c.settings.Mirror.Images).ToStringOutput()
	var listed []string
	if *c.own.Mirror {
		integration.Files = pulumi.String(spec.StoreMirror)
		if c.settings.Mirror.Images == "" {
			var err error
			listed = c.addonImages()
			if mirror, err = c.addRepositories(ctx, name, slices.Concat(c.settings.Release().Images(), []string{image}, listed), opts); err != nil {
				return nil, err
			}
			integration.Images = mirror
		}
	}
	integration.Manifests = mirror.ApplyT(func(url string) ([]string, error) {
		mirror := spec.Mirror{Images: url}
		manifests, err := controller.Controller{Cloud: "aws", Image: image}.Manifests(url)
		if len(listed) == 0 {
			return manifests, err
		}
		// make airgap copies the images that manifests name.
		list := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: addon-images, namespace: kube-system}\ndata:\n  images: |\n"
		for _, image := range listed {
			list += "    " + mirror.Image(image) + "\n"
		}
		return append(manifests, list), err
	}).(pulumi.StringArrayOutput)
	return integration, nil
}

// registryPrefix starts each repository's name, which takes no two hyphens in a row as a cluster's may have.
func (c *Cloud) registryPrefix() pulumi.StringOutput {
	return c.uniqueName(strings.Join(strings.FieldsFunc(c.settings.Name, func(r rune) bool { return r == '-' }), "-"), "")
}

func (c *Cloud) registryURL() pulumi.StringOutput {
	return pulumi.Sprintf("https://%s.dkr.ecr.%s.%s/%s", c.id, c.region, c.domain, c.registryPrefix())
}

// addRepositories makes one repository for each image, and returns the URL of the mirror that they form.
func (c *Cloud) addRepositories(ctx *pulumi.Context, name string, images []string, opts []pulumi.ResourceOption) (mirror pulumi.StringOutput, err error) {
	encryption := ecr.RepositoryEncryptionConfigurationArgs{EncryptionType: pulumi.String("AES256")}
	if c.own.KMSKey != "" {
		encryption = ecr.RepositoryEncryptionConfigurationArgs{EncryptionType: pulumi.String("KMS"), KmsKey: pulumi.String(c.own.KMSKey)}
	}
	// The URL follows every repository, so a spec that names it is published only when all can be filled.
	parts := pulumi.StringArray{c.registryURL()}
	for _, image := range images {
		upstream, _, _ := strings.Cut(image, ":")
		repository, err := ecr.NewRepository(ctx, name+"-"+upstream, &ecr.RepositoryArgs{
			Name: pulumi.Sprintf("%s/%s", c.registryPrefix(), upstream), ForceDelete: pulumi.Bool(true), Tags: c.tags("mirror"),
			EncryptionConfigurations: ecr.RepositoryEncryptionConfigurationArray{encryption},
		}, opts...)
		if err != nil {
			return mirror, err
		}
		parts = append(parts, repository.Name)
	}
	return parts.ToStringArrayOutput().Index(pulumi.Int(0)), nil
}
