package aws

import (
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/addons"
	awscloud "github.com/slipway/slipway/internal/cloud/aws"
	"github.com/slipway/slipway/internal/settings"
)

// CheckAddons implements components.AddonCloud.
func (c *Cloud) CheckAddons(p *components.Problems) {
	s := c.settings
	if s == nil || c.own.Mirror == nil {
		return // Plan has said why
	}
	if s.Addons.GPU != nil && (s.Network.Airgapped || c.ownsMirror()) {
		p.Say("addons.gpu", settings.Set, "its driver is built on each node from images and packages that make airgap cannot copy")
	}
	if s.Addons.Ingress != nil && c.own.VPC != nil && len(c.own.VPC.PublicSubnets) == 0 && s.Addons.Ingress.LetsEncrypt != nil {
		p.Say("addons.ingress.letsEncrypt", settings.Set, "with no slipway:aws.vpc.publicSubnets, Let's Encrypt cannot reach the ingress")
	}
	for name, pool := range settings.Sorted(s.NodePools) {
		if n := len(c.templateTags(name)); n+len(s.Tags) > maxTags {
			p.Add("nodePools."+name+".min", *pool.Min, "to grow from nothing it needs %d tags for its labels and taints, and with slipway:tags the limit is %d", n, maxTags)
		}
	}
	c.checkAccounts(p)
}

// Drivers implements components.AddonCloud.
func (c *Cloud) Drivers(ctx *pulumi.Context, name string, args *components.DriverArgs, opts ...pulumi.ResourceOption) (d addons.Drivers, err error) {
	d = c.drivers(args.Authority)
	if c.ownsMirror() {
		d.Mirror = c.registryURL()
	}
	if len(c.settings.Addons.ServiceAccounts) > 0 {
		d.Accounts, err = c.addAccounts(ctx, name, args.AccountKey, opts)
	}
	return d, err
}

func (c *Cloud) ownsMirror() bool { return *c.own.Mirror && c.settings.Mirror.Images == "" }

func (c *Cloud) drivers(authority any) addons.Drivers {
	const service = "service.beta.kubernetes.io/aws-load-balancer-"
	d := addons.Drivers{
		Autoscaler: addons.Nest(addons.Values{"cloudProvider": "aws", "awsRegion": c.region}),
		Balancer:   addons.Values{service + "type": "nlb", service + "cross-zone-load-balancing-enabled": "true"},
	}
	if c.settings.Network.Airgapped || c.own.VPC != nil && len(c.own.VPC.PublicSubnets) == 0 {
		d.Balancer[service+"internal"] = "true"
	}
	if s := c.settings.Addons.Storage; s != nil {
		d.Storage = c.ebs(s, authority)
	}
	return d
}

// addonImages lists the images of the add-ons that are on.
func (c *Cloud) addonImages() (images []string) {
	cluster := c.settings.ForAddons()
	cluster.Drivers = c.drivers(nil)
	for _, a := range addons.Plan(&c.settings.Addons, cluster) {
		images = append(images, a.Images...)
	}
	return images
}

func (c *Cloud) ebs(s *addons.StorageSettings, authority any) *addons.Addon {
	selector, tolerations := addons.OnControlPlane()
	values := addons.Values{
		"controller.region": c.region, "controller.k8sTagClusterId": c.settings.Name,
		"controller.nodeSelector": selector, "controller.tolerations": tolerations,
		"controller.replicaCount": min(2, *c.settings.ControlPlane.Count), "controller.updateStrategy.rollingUpdate.maxSurge": 0,
		"controller.podAnnotations": addons.RestartOn(authority), "node.podAnnotations": addons.RestartOn(authority),
		// Pods cannot reach the metadata service.
		"node.metadataSources": "kubernetes", "node.enableWindows": false,
	}
	a := &addons.Addon{}
	for path, image := range settings.Sorted(map[string]string{
		"":                              "ebs-csi-driver/aws-ebs-csi-driver:v1.64.0",
		"sidecars.attacher.":            "csi-components/csi-attacher:v4.12.0-eksbuild.5",
		"sidecars.livenessProbe.":       "csi-components/livenessprobe:v2.19.0-eksbuild.5",
		"sidecars.nodeDriverRegistrar.": "csi-components/csi-node-driver-registrar:v2.17.0-eksbuild.5",
		"sidecars.provisioner.":         "csi-components/csi-provisioner:v6.3.0-eksbuild.4",
		"sidecars.resizer.":             "csi-components/csi-resizer:v2.2.1-eksbuild.3",
		"sidecars.snapshotter.":         "csi-components/csi-snapshotter:v8.6.0-eksbuild.5",
	}) {
		image = "public.ecr.aws/" + image
		a.Images, values[path+"image.repository"] = append(a.Images, image), addons.Repository(image)
	}
	a.Releases = []addons.Release{{
		Name: "aws-ebs-csi-driver", Namespace: addons.System, Values: addons.Nest(values), Overrides: s.Overrides, Unready: true,
		Chart: "https://github.com/kubernetes-sigs/aws-ebs-csi-driver/releases/download/helm-chart-aws-ebs-csi-driver-2.64.0/aws-ebs-csi-driver-2.64.0.tgz",
	}}
	// Only the host's network reaches the control plane's credentials. The annotation has each upgrade wait for the pods.
	a.Patches = []addons.Values{addons.Nest(addons.Values{
		"apiVersion": "apps/v1", "kind": "Deployment", "metadata.name": "ebs-csi-controller", "metadata.namespace": addons.System,
		"metadata.annotations": addons.Values{"slipway.io/revision": addons.Revision(a.Releases[0].Name)}, "spec.template.spec.hostNetwork": true,
	})}
	parameters := addons.Values{"type": "gp3", "encrypted": "true"}
	if c.own.KMSKey != "" {
		parameters["kmsKeyId"] = c.own.KMSKey
	}
	for key, value := range settings.Sorted(c.settings.Tags) {
		parameters[fmt.Sprint("tagSpecification_", len(parameters))] = key + "=" + value
	}
	a.Objects = []addons.Values{s.Class("gp3", "ebs.csi.aws.com", true, parameters)}
	return a
}

// templateTags tell the autoscaler what the nodes of a pool would be like while it has none.
func (c *Cloud) templateTags(name string) map[string]string {
	const prefix = "k8s.io/cluster-autoscaler/node-template/"
	pool, tags := c.settings.NodePools[name], map[string]string{}
	if c.settings.Addons.Autoscaler == nil || *pool.Min > 0 || *pool.Max == 0 {
		return nil
	}
	node := c.settings.PoolKubelet(name)
	for key, value := range node.Labels {
		tags[prefix+"label/"+key] = value
	}
	for _, taint := range node.Taints {
		tags[prefix+"taint/"+taint.Key] = taint.Value + ":" + taint.Effect
	}
	return tags
}

// addonPolicy is what the control plane may do for the add-ons that are on.
func (c *Cloud) addonPolicy(bucket string) (p policy) {
	own := func(s statement) statement {
		return s.when("StringEquals", "aws:ResourceTag/"+awscloud.ClusterTag, bucket)
	}
	if c.settings.Addons.Autoscaler != nil {
		p = append(p, allow("autoscaling", "DescribeAutoScalingInstances DescribeLaunchConfigurations DescribeScalingActivities"),
			allow("ec2", "DescribeImages DescribeInstanceTypes DescribeLaunchTemplateVersions GetInstanceTypesFromInstanceRequirements"),
			own(allow("autoscaling", "SetDesiredCapacity TerminateInstanceInAutoScalingGroup")))
	}
	if c.settings.Addons.Storage == nil {
		return p
	}
	// Only the driver's volumes have this tag. etcd's do not, and no machine can tag a volume that exists.
	tag := awscloud.KubernetesTag(c.settings.Name)
	arn := func(kind string) string {
		return strings.Join([]string{"arn", c.partition, "ec2", c.region, "*", kind + "/*"}, ":")
	}
	creating := func(s statement) statement { return s.when("StringEquals", "aws:RequestTag/"+tag, "owned") }
	owning := func(s statement) statement { return s.when("StringEquals", "aws:ResourceTag/"+tag, "owned") }
	p = append(p, allow("ec2", "DescribeInstanceTypes DescribeSnapshots DescribeVolumes DescribeVolumesModifications DescribeVolumeStatus"),
		creating(allow("ec2", "CreateVolume", arn("volume"))), creating(allow("ec2", "CreateSnapshot", arn("snapshot"))),
		allow("ec2", "CreateTags", arn("volume"), arn("snapshot")).when("StringEquals", "ec2:CreateAction", "CreateVolume", "CreateSnapshot"),
		owning(allow("ec2", "AttachVolume CreateSnapshot DeleteVolume DetachVolume ModifyVolume", arn("volume"))),
		owning(allow("ec2", "CreateVolume DeleteSnapshot", arn("snapshot"))),
		own(allow("ec2", "AttachVolume DetachVolume", arn("instance"))))
	if key := c.own.KMSKey; key != "" {
		p = append(p, allow("kms", "CreateGrant Decrypt DescribeKey GenerateDataKeyWithoutPlaintext ReEncrypt*", key).
			when("StringLike", "kms:ViaService", "ec2."+c.region+".*"))
	}
	return p
}
