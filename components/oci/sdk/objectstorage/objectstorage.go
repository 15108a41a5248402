// Package objectstorage binds Object Storage.
package objectstorage

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components/oci/sdk"
	"github.com/slipway/slipway/internal/bind"
)

// Bucket is a bucket.
type Bucket struct {
	pulumi.CustomResourceState
	Name pulumi.StringOutput `pulumi:"name"`
}

// NewBucket registers a Bucket.
var NewBucket = bind.NewResource[Bucket, BucketArgs](sdk.Plugin, "oci:ObjectStorage/bucket:Bucket")

// BucketArgs are the inputs of a Bucket.
type BucketArgs struct {
	CompartmentId pulumi.StringInput    `pulumi:"compartmentId"`
	Namespace     pulumi.StringInput    `pulumi:"namespace"`
	Name          pulumi.StringPtrInput `pulumi:"name"`
	AccessType    pulumi.StringPtrInput `pulumi:"accessType"`
	FreeformTags  pulumi.StringMapInput `pulumi:"freeformTags"`
}

// StorageObject is an object.
type StorageObject struct {
	pulumi.CustomResourceState
	Metadata pulumi.StringMapOutput `pulumi:"metadata"`
}

// NewStorageObject registers a StorageObject.
var NewStorageObject = bind.NewResource[StorageObject, StorageObjectArgs](sdk.Plugin, "oci:ObjectStorage/storageObject:StorageObject")

// StorageObjectArgs are the inputs of a StorageObject.
type StorageObjectArgs struct {
	Namespace pulumi.StringInput    `pulumi:"namespace"`
	Bucket    pulumi.StringInput    `pulumi:"bucket"`
	Object    pulumi.StringInput    `pulumi:"object"`
	Content   pulumi.StringPtrInput `pulumi:"content"`
	Metadata  pulumi.StringMapInput `pulumi:"metadata"`
}

// ObjectLifecyclePolicy is when a bucket's objects expire.
type ObjectLifecyclePolicy struct{ pulumi.CustomResourceState }

// NewObjectLifecyclePolicy registers an ObjectLifecyclePolicy.
var NewObjectLifecyclePolicy = bind.NewResource[ObjectLifecyclePolicy, ObjectLifecyclePolicyArgs](sdk.Plugin, "oci:ObjectStorage/objectLifecyclePolicy:ObjectLifecyclePolicy")

// ObjectLifecyclePolicyArgs are the inputs of an ObjectLifecyclePolicy.
type ObjectLifecyclePolicyArgs struct {
	Namespace pulumi.StringInput             `pulumi:"namespace"`
	Bucket    pulumi.StringInput             `pulumi:"bucket"`
	Rules     ObjectLifecyclePolicyRuleArray `pulumi:"rules"`
}

// ObjectLifecyclePolicyRuleArgs is a rule of the policy.
type ObjectLifecyclePolicyRuleArgs struct {
	Name             pulumi.StringInput                             `pulumi:"name"`
	Action           pulumi.StringInput                             `pulumi:"action"`
	IsEnabled        pulumi.BoolInput                               `pulumi:"isEnabled"`
	TimeAmount       pulumi.StringInput                             `pulumi:"timeAmount"`
	TimeUnit         pulumi.StringInput                             `pulumi:"timeUnit"`
	ObjectNameFilter *ObjectLifecyclePolicyRuleObjectNameFilterArgs `pulumi:"objectNameFilter"`
}

// ObjectLifecyclePolicyRuleArray is a list of them.
type ObjectLifecyclePolicyRuleArray []ObjectLifecyclePolicyRuleArgs

// ObjectLifecyclePolicyRuleObjectNameFilterArgs is the objects that a rule is for.
type ObjectLifecyclePolicyRuleObjectNameFilterArgs struct {
	InclusionPrefixes pulumi.StringArrayInput `pulumi:"inclusionPrefixes"`
}

// GetNamespace returns the tenancy's namespace.
var GetNamespace = bind.NewFunction[GetNamespaceResult, GetNamespaceArgs](sdk.Plugin, "oci:ObjectStorage/getNamespace:getNamespace")

// GetNamespaceArgs are the arguments of GetNamespace.
type GetNamespaceArgs struct {
	CompartmentId *string `pulumi:"compartmentId"`
}

// GetNamespaceResult is the answer of GetNamespace.
type GetNamespaceResult struct {
	Namespace string `pulumi:"namespace"`
}
