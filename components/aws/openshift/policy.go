package openshift

import (
	"slices"

	"github.com/slipway/slipway/components/aws"
	awscloud "github.com/slipway/slipway/internal/cloud/aws"
)

func (plan *Plan) arn(service, resource string) string {
	return "arn:" + plan.base.Partition + ":" + service + ":" + plan.base.Region + ":" + plan.base.Account + ":" + resource
}

// pullPolicy lets a principal pull from the mirror, if that is in ECR.
func (plan *Plan) pullPolicy() aws.Policy {
	if !plan.ecr {
		return nil
	}
	return slices.Concat(aws.Allow("ecr", "GetAuthorizationToken"),
		aws.Allow("ecr", "BatchCheckLayerAvailability BatchGetImage GetDownloadUrlForLayer", plan.arn("ecr", "repository/*/"+mirrorRepository)))
}

// lookPolicy is all that the cluster's user may do until the installer has named the cluster.
func (plan *Plan) lookPolicy() aws.Policy {
	userData := aws.Allow("ec2", "DescribeInstanceAttribute DescribeLaunchTemplateVersions DescribeSpotInstanceRequests")
	userData[0].Effect = "Deny"
	return slices.Concat(aws.Allow("ec2", "Describe*"), userData, aws.Allow("elasticloadbalancing", "Describe*"),
		aws.Allow("route53", "ListHostedZones ListHostedZonesByName"), plan.pullPolicy())
}

// operatorPolicy is what the Machine API, the EBS driver, the image registry, the network operator and newer cloud controllers
// ask for, kept where IAM can to what is the cluster's. The ingress operator needs nothing more, since the stack makes the records.
func (plan *Plan) operatorPolicy(infraID, workerRole string) aws.Policy {
	tag, bucket := "aws:ResourceTag/"+awscloud.KubernetesTag(infraID), "arn:"+plan.base.Partition+":s3:::"+infraID+"-image-registry-*"
	p := slices.Concat(
		plan.base.ControllerPolicy(infraID),
		aws.Allow("ec2", "RunInstances CreateVolume AssignPrivateIpAddresses UnassignPrivateIpAddresses"),
		aws.Allow("ec2", "CreateSnapshot", "arn:"+plan.base.Partition+":ec2:"+plan.base.Region+":*:snapshot/*"),
		aws.Allow("ec2", "CreateTags").When("Null", "ec2:CreateAction", "false"),
		aws.Allow("ec2", "CreateTags DeleteTags TerminateInstances CreateSnapshot DeleteSnapshot ModifyVolume DeleteVolume").When("StringEquals", tag, "owned"),
		aws.Allow("ec2", "AttachVolume DetachVolume").When("StringEquals", tag, "owned", "shared"),
		aws.Allow("iam", "PassRole", "arn:"+plan.base.Partition+":iam::"+plan.base.Account+":role/"+workerRole),
		aws.Allow("iam", "CreateServiceLinkedRole").When("StringEquals", "iam:AWSServiceName", "spot.amazonaws.com"),
		aws.Allow("s3", `CreateBucket DeleteBucket GetBucketLocation GetBucketTagging PutBucketTagging GetBucketPublicAccessBlock PutBucketPublicAccessBlock
			GetEncryptionConfiguration PutEncryptionConfiguration GetLifecycleConfiguration PutLifecycleConfiguration ListBucket
			GetObject PutObject DeleteObject ListBucketMultipartUploads ListMultipartUploadParts AbortMultipartUpload`, bucket))
	if key := plan.base.Own.KMSKey; key != "" {
		p = slices.Concat(p, aws.Allow("kms", "Decrypt Encrypt ReEncrypt* GenerateDataKey* DescribeKey", key).When("StringLike", "kms:ViaService", "ec2.*"),
			aws.Allow("kms", "CreateGrant ListGrants RevokeGrant", key).When("Bool", "kms:GrantIsForAWSResource", "true"))
	}
	return p
}

func (plan *Plan) workerPolicy() aws.Policy {
	return slices.Concat(aws.Allow("ec2", "DescribeInstances DescribeRegions"), plan.pullPolicy())
}

// masterPolicy is the cloud controller's.
func (plan *Plan) masterPolicy(infraID string) aws.Policy {
	return slices.Concat(plan.base.ControllerPolicy(infraID), plan.pullPolicy())
}
