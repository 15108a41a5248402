package standin

import "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

// unprefixedModules are those whose name is no part of their Terraform types' names: aws:ec2 has aws_vpc.
var unprefixedModules = map[string]bool{"aws:ec2": true}

// typeExceptions maps package:module:Member, with no "get" before a function's name, to its Terraform type.
var typeExceptions = map[string]string{
	"aws:ec2:ElasticIp":             "aws_eip",
	"aws:ec2:InstanceType":          "aws_ec2_instance_type",
	"aws:ec2:Tag":                   "aws_ec2_tag",
	"aws:iam:OpenIdConnectProvider": "aws_iam_openid_connect_provider",
	"aws:lb:LoadBalancer":           "aws_lb",
	"aws:s3:BucketObjectv2":         "aws_s3_object",

	"oci:ObjectStorage:Bucket":                "oci_objectstorage_bucket",
	"oci:ObjectStorage:Namespace":             "oci_objectstorage_namespace",
	"oci:ObjectStorage:ObjectLifecyclePolicy": "oci_objectstorage_object_lifecycle_policy",
	"oci:ObjectStorage:StorageObject":         "oci_objectstorage_object",
}

func one(key resource.PropertyKey) property  { return property{key: key, single: true} }
func many(key resource.PropertyKey) property { return property{key: key} }

// propertyExceptions holds, by Terraform path, the properties whose official name or shape does not follow from the
// schema: lists whose limit of one element the protocol does not carry, and lists that stayed lists in Pulumi after
// Terraform limited them.
var propertyExceptions = map[string]property{
	"tls_cert_request.subject":     one("subject"),
	"tls_self_signed_cert.subject": one("subject"),

	"provider.assume_role":                   one("assumeRole"),
	"provider.assume_role_with_web_identity": one("assumeRoleWithWebIdentity"),
	"provider.default_tags":                  one("defaultTags"),
	"provider.ignore_tags":                   one("ignoreTags"),

	"aws_ec2_instance_type.gpus":               many("gpuses"),
	"aws_lb_target_group.deregistration_delay": {key: "deregistrationDelay", numeric: true},
	"aws_security_group.egress":                many("egress"),
	"aws_security_group.ingress":               many("ingress"),

	"aws_route53_record.alias":                      many("aliases"),
	"aws_route53_record.failover_routing_policy":    many("failoverRoutingPolicies"),
	"aws_route53_record.geolocation_routing_policy": many("geolocationRoutingPolicies"),
	"aws_route53_record.latency_routing_policy":     many("latencyRoutingPolicies"),
	"aws_route53_record.weighted_routing_policy":    many("weightedRoutingPolicies"),

	"aws_s3_bucket_lifecycle_configuration.rule.abort_incomplete_multipart_upload": one("abortIncompleteMultipartUpload"),
	"aws_s3_bucket_lifecycle_configuration.rule.expiration":                        one("expiration"),
	"aws_s3_bucket_lifecycle_configuration.rule.filter":                            one("filter"),
	"aws_s3_bucket_lifecycle_configuration.rule.filter.and":                        one("and"),
	"aws_s3_bucket_lifecycle_configuration.rule.filter.tag":                        one("tag"),
	"aws_s3_bucket_lifecycle_configuration.rule.noncurrent_version_expiration":     one("noncurrentVersionExpiration"),
}
