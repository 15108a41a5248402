package oci

import (
	_ "embed" // for the CSI driver
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/addons"
	"github.com/slipway/slipway/internal/settings"
	"github.com/slipway/slipway/internal/spec"
)

// Oracle publishes no chart of the driver, and the one in its source names fixed images.
//
//go:embed csi.yaml
var csiObjects string

// CheckAddons implements components.AddonCloud.
func (c *Cloud) CheckAddons(p *components.Problems) {
	s := c.settings
	if s == nil {
		return // Plan has said why
	}
	s.RequireAddonMirror(p)
	if storage := s.Addons.Storage; storage != nil && (storage.Chart != "" || len(storage.Values) > 0) {
		p.Say("addons.storage", "has a chart or values", "on OCI the driver is not a chart; remove them")
	}
	hasEdge := slices.ContainsFunc(slices.Collect(maps.Values(s.NodePools)), func(pool components.NodePoolSettings) bool { return pool.Edge })
	if s.Addons.Ingress != nil && !hasEdge && c.own.VCN != nil && c.own.VCN.ServiceSubnet == "" {
		p.Say("oci.vcn.serviceSubnet", settings.Missing, "with no edge pool, slipway:addons.ingress needs it for a load balancer")
	}
}

// Drivers implements components.AddonCloud.
func (c *Cloud) Drivers(_ *pulumi.Context, _ string, args *components.DriverArgs, _ ...pulumi.ResourceOption) (addons.Drivers, error) {
	const service = "service.beta.kubernetes.io/oci-load-balancer-"
	d := addons.Drivers{
		Autoscaler: addons.Values{"cloudProvider": "oci", "extraEnv": addons.Values{
			"OCI_USE_INSTANCE_PRINCIPAL": "true", "OCI_REGION": c.region, "OCI_COMPARTMENT_ID": c.own.CompartmentID,
		}},
		Balancer: addons.Values{service + "shape": "flexible", service + "shape-flex-min": "10", service + "shape-flex-max": "100"},
	}
	if subnet := c.subnets[servicesUse]; subnet != nil && !subnet.public {
		d.Balancer[service+"internal"] = "true"
	}
	if s := c.settings.Addons.Storage; s != nil {
		d.Storage = c.blockVolumes(s, args.Authority)
	}
	return d, nil
}

func (c *Cloud) blockVolumes(s *addons.StorageSettings, authority any) *addons.Addon {
	const sidecars = "registry.k8s.io/sig-storage/csi-"
	config := c.kubernetesConfig()
	a, fill := &addons.Addon{}, addons.Values{
		"$AUTHORITY": authority, "$CONFIG": config, "$DIGEST": config.ApplyT(func(text string) string { return spec.Digest([]byte(text))[:16] }),
	}
	for key, image := range settings.Sorted(map[string]string{
		"$DRIVER": "ghcr.io/oracle/cloud-provider-oci:v" + string(c.own.ControllerVersion), "$PROVISIONER": sidecars + "provisioner:v6.3.0",
		"$ATTACHER": sidecars + "attacher:v4.12.0", "$RESIZER": sidecars + "resizer:v2.2.0", "$REGISTRAR": sidecars + "node-driver-registrar:v2.17.0",
	}) {
		a.Images, fill[key] = append(a.Images, image), addons.Image(image)
	}
	// A paravirtualized attachment needs no iSCSI client on the machine.
	a.Objects = append(addons.Objects(csiObjects, fill),
		s.Class("oci-bv", "blockvolume.csi.oraclecloud.com", true, addons.Values{"attachment-type": "paravirtualized"}))
	return a
}
