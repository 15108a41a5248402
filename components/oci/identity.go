package oci

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	oci "github.com/slipway/slipway/components/oci/sdk"
	"github.com/slipway/slipway/components/oci/sdk/identity"
	"github.com/slipway/slipway/internal/bind"
	ocicloud "github.com/slipway/slipway/internal/cloud/oci"
)

// addHomeProvider makes the provider for IAM, which OCI lets be written only in the tenancy's home region.
func (c *Cloud) addHomeProvider(ctx *pulumi.Context, name string, opts []pulumi.ResourceOption) (err error) {
	plain := func(key string) pulumi.StringPtrInput { return bind.Optional(c.credentials[key]) }
	secret := func(key string) pulumi.StringPtrInput {
		if c.credentials[key] == "" {
			return nil
		}
		return pulumi.ToSecret(c.credentials[key]).(pulumi.StringOutput)
	}
	c.home, err = oci.NewProvider(ctx, name+"-home", &oci.ProviderArgs{
		Region: pulumi.String(c.homeRegion), Auth: plain("auth"), ConfigFileProfile: plain("configFileProfile"), PrivateKeyPath: plain("privateKeyPath"),
		TenancyOcid: secret("tenancyOcid"), UserOcid: secret("userOcid"), Fingerprint: secret("fingerprint"),
		PrivateKey: secret("privateKey"), PrivateKeyPassword: secret("privateKeyPassword"),
	}, opts...)
	return err
}

// addGroupTag makes the defined tag that says which group an instance is in.
func (c *Cloud) addGroupTag(ctx *pulumi.Context, name string, opts []pulumi.ResourceOption) error {
	opts = bind.With(opts, pulumi.Provider(c.home))
	namespace, err := identity.NewTagNamespace(ctx, name, &identity.TagNamespaceArgs{
		CompartmentId: c.compartment(), Name: pulumi.String(c.bucket.Name), FreeformTags: c.tags(),
		Description: pulumi.String("Whoever may use these tags owns the Kubernetes cluster " + c.settings.Name),
	}, opts...)
	if err != nil {
		return err
	}
	c.groupTag, err = identity.NewTag(ctx, name, &identity.TagArgs{
		TagNamespaceId: namespace.ID(), Name: pulumi.String(ocicloud.GroupTag), Description: pulumi.String("Gives an instance the rights of a group of machines"),
	}, opts...)
	return err
}

// addPolicy makes one in the tenancy's root, from where it can name any compartment.
func (c *Cloud) addPolicy(ctx *pulumi.Context, name, label string, statements pulumi.StringArray, opts []pulumi.ResourceOption) (pulumi.Resource, error) {
	return identity.NewPolicy(ctx, name, &identity.PolicyArgs{
		CompartmentId: pulumi.String(c.own.TenancyID), Name: pulumi.String(c.bucket.Name + "-" + label), FreeformTags: c.tags(),
		Description: pulumi.Sprintf("Kubernetes cluster %s: %s", c.settings.Name, label), Statements: statements,
	}, bind.With(opts, pulumi.Provider(c.home))...)
}

// Identity implements components.Cloud. The rule names no instance, so it holds before the first one boots.
func (c *Cloud) Identity(ctx *pulumi.Context, name string, args *components.GroupArgs, opts ...pulumi.ResourceOption) error {
	g := c.groups[args.Group]
	for _, member := range args.Firewall {
		g.firewalls = append(g.firewalls, c.firewalls[member])
	}
	g.firewalls = append(g.firewalls, pulumi.ToStringArray(g.SecurityGroups)...)
	members, err := identity.NewDynamicGroup(ctx, name, &identity.DynamicGroupArgs{
		CompartmentId: pulumi.String(c.own.TenancyID), Name: pulumi.Sprintf("%s-%s", c.bucket.Name, g.name), FreeformTags: c.tags(),
		Description:  pulumi.Sprintf("Kubernetes cluster %s: %s", c.settings.Name, g.name),
		MatchingRule: pulumi.Sprintf("All {instance.compartment.id = '%s', tag.%s.value = '%s'}", c.own.CompartmentID, c.groupTagName(), g.name),
	}, bind.With(opts, pulumi.Provider(c.home), bind.After(c.groupTag))...)
	if err != nil {
		return err
	}
	var statements pulumi.StringArray
	for _, right := range c.rights(g.name) {
		statements = append(statements, pulumi.Sprintf("Allow dynamic-group id %s to %s", members.ID(), right))
	}
	if g.policy, err = c.addPolicy(ctx, name, string(g.name), statements, opts); err != nil {
		return err
	}
	g.image, err = c.image(ctx, name, g, opts)
	return err
}
