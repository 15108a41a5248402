package aws

import (
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/s3"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/internal/bind"
	awscloud "github.com/slipway/slipway/internal/cloud/aws"
	"github.com/slipway/slipway/internal/spec"
)

// Store implements components.Cloud.
func (c *Cloud) Store(ctx *pulumi.Context, name string, opts ...pulumi.ResourceOption) (url pulumi.StringOutput, err error) {
	// The bucket precedes the guard, so a new name must not replace it before the guard has refused that.
	bucket, err := s3.NewBucketV2(ctx, name, &s3.BucketV2Args{
		BucketPrefix: pulumi.String(c.settings.Name + "-"), ForceDestroy: pulumi.Bool(true), Tags: pulumi.ToStringMap(c.settings.Tags),
	}, bind.With(opts, pulumi.IgnoreChanges([]string{"bucketPrefix"}))...)
	if err != nil {
		return url, err
	}
	yes := pulumi.Bool(true)
	private, err := s3.NewBucketPublicAccessBlock(ctx, name, &s3.BucketPublicAccessBlockArgs{
		Bucket: bucket.Bucket, BlockPublicAcls: yes, BlockPublicPolicy: yes, IgnorePublicAcls: yes, RestrictPublicBuckets: yes,
	}, opts...)
	if err != nil {
		return url, err
	}
	// Each setting takes the bucket from the one before: S3 refuses to change two at once,
	// and nothing may be stored before all are in place.
	tlsOnly, err := s3.NewBucketPolicy(ctx, name, &s3.BucketPolicyArgs{
		Bucket: private.Bucket, Policy: bucket.Bucket.ApplyT(func(name string) string { return c.bucketPolicy(name).String() }),
	}, opts...)
	if err != nil {
		return url, err
	}
	algorithm := "AES256"
	if c.own.KMSKey != "" {
		algorithm = "aws:kms"
	}
	encrypted, err := s3.NewBucketServerSideEncryptionConfigurationV2(ctx, name, &s3.BucketServerSideEncryptionConfigurationV2Args{
		Bucket: tlsOnly.Bucket,
		Rules: s3.BucketServerSideEncryptionConfigurationV2RuleArray{s3.BucketServerSideEncryptionConfigurationV2RuleArgs{
			BucketKeyEnabled: pulumi.Bool(c.own.KMSKey != ""),
			ApplyServerSideEncryptionByDefault: s3.BucketServerSideEncryptionConfigurationV2RuleApplyServerSideEncryptionByDefaultArgs{
				SseAlgorithm: pulumi.String(algorithm), KmsMasterKeyId: bind.Optional(c.own.KMSKey),
			},
		}},
	}, opts...)
	if err != nil {
		return url, err
	}
	versioned, err := s3.NewBucketVersioningV2(ctx, name, &s3.BucketVersioningV2Args{
		Bucket:                  encrypted.Bucket,
		VersioningConfiguration: s3.BucketVersioningV2VersioningConfigurationArgs{Status: pulumi.String("Enabled")},
	}, opts...)
	if err != nil {
		return url, err
	}
	c.bucket = versioned.Bucket
	_, err = s3.NewBucketLifecycleConfigurationV2(ctx, name, &s3.BucketLifecycleConfigurationV2Args{
		Bucket: c.bucket,
		Rules: s3.BucketLifecycleConfigurationV2RuleArray{
			expiry("snapshots", spec.SnapshotPrefix, c.settings.Etcd.Snapshots.KeepDays, 1),
			expiry("statuses", spec.StatusPrefix, 7, 1),
			expiry("versions", "", 0, 30),
		},
	}, opts...)
	return c.bucket.ApplyT(func(name string) string { return awscloud.Bucket{Name: name, Region: c.region}.String() }).(pulumi.StringOutput), err
}

// expiry deletes the objects under a prefix after days, unless that is zero, and their old versions after versionDays.
func expiry(id, prefix string, days, versionDays int) s3.BucketLifecycleConfigurationV2RuleArgs {
	expiration := s3.BucketLifecycleConfigurationV2RuleExpirationArgs{ExpiredObjectDeleteMarker: pulumi.Bool(true)}
	if days > 0 {
		expiration = s3.BucketLifecycleConfigurationV2RuleExpirationArgs{Days: pulumi.Int(days)}
	}
	return s3.BucketLifecycleConfigurationV2RuleArgs{
		Id: pulumi.String(id), Status: pulumi.String("Enabled"), Expiration: expiration,
		Filter:                      s3.BucketLifecycleConfigurationV2RuleFilterArgs{Prefix: bind.Optional(prefix)},
		NoncurrentVersionExpiration: s3.BucketLifecycleConfigurationV2RuleNoncurrentVersionExpirationArgs{NoncurrentDays: pulumi.Int(versionDays)},
	}
}
