package oci

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components/oci/sdk/objectstorage"
	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/spec"
)

// Store implements components.Cloud.
func (c *Cloud) Store(ctx *pulumi.Context, name string, opts ...pulumi.ResourceOption) (url pulumi.StringOutput, err error) {
	// The bucket precedes the guard, so a new name or compartment must not move it before the guard has refused that.
	bucket, err := objectstorage.NewBucket(ctx, name, &objectstorage.BucketArgs{
		CompartmentId: c.compartment(), Namespace: pulumi.String(c.bucket.Namespace), Name: pulumi.String(c.bucket.Name),
		AccessType: pulumi.String("NoPublicAccess"), FreeformTags: pulumi.ToStringMap(c.settings.Tags),
	}, bind.With(opts, pulumi.IgnoreChanges([]string{"name", "namespace", "compartmentId"}))...)
	if err != nil {
		return url, err
	}
	contents, err := bind.Register(ctx, resource.OCIContentsToken, name, resource.OCIContents{}, pulumi.Map{
		"store": bucket.Name.ApplyT(func(name string) string {
			made := c.bucket
			made.Name = name
			return made.String()
		}),
	}, opts...)
	if err != nil {
		return url, err
	}
	c.storeURL = contents.URL
	return c.storeURL, nil
}

// allowExpiry lets Object Storage delete the store's objects, for which it needs a right like anyone else.
func (c *Cloud) allowExpiry(ctx *pulumi.Context, name string, opts []pulumi.ResourceOption) (err error) {
	right := fmt.Sprintf("Allow service objectstorage-%s to manage object-family in %s where target.bucket.name = '%s'",
		c.region, c.scope(c.own.CompartmentID), c.bucket.Name)
	c.expiryRight, err = c.addPolicy(ctx, name, "store.expiry", pulumi.StringArray{pulumi.String(right)}, opts)
	return err
}

// addExpiry has old snapshots and statuses deleted. OCI refuses that until the right has spread from the home region,
// and the provider does not try again, so it follows a machine, which takes longer.
func (c *Cloud) addExpiry(ctx *pulumi.Context, machine pulumi.Resource, name string, opts []pulumi.ResourceOption) error {
	expire := func(label, prefix string, days int) objectstorage.ObjectLifecyclePolicyRuleArgs {
		return objectstorage.ObjectLifecyclePolicyRuleArgs{
			Name: pulumi.String(label), Action: pulumi.String("DELETE"), IsEnabled: pulumi.Bool(true),
			TimeAmount: pulumi.Sprintf("%d", days), TimeUnit: pulumi.String("DAYS"),
			ObjectNameFilter: &objectstorage.ObjectLifecyclePolicyRuleObjectNameFilterArgs{InclusionPrefixes: pulumi.StringArray{pulumi.String(prefix)}},
		}
	}
	_, err := objectstorage.NewObjectLifecyclePolicy(ctx, name, &objectstorage.ObjectLifecyclePolicyArgs{
		Namespace: pulumi.String(c.bucket.Namespace), Bucket: pulumi.String(c.bucket.Name),
		Rules: objectstorage.ObjectLifecyclePolicyRuleArray{
			expire("snapshots", spec.SnapshotPrefix, c.settings.Etcd.Snapshots.KeepDays), expire("statuses", spec.StatusPrefix, 7),
		},
	}, bind.With(opts, bind.After(c.expiryRight, machine))...)
	return err
}
