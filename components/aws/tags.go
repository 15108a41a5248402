package aws

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	awscloud "github.com/slipway/slipway/internal/cloud/aws"
	"github.com/slipway/slipway/internal/settings"
)

// AWS allows 50 tags, and Slipway puts up to 9 on a resource.
const maxTags = 40

// IAM and S3 allow fewer characters than EC2, and IAM ignores the case of keys.
var (
	tagKeyPattern   = regexp.MustCompile(`^[\pL\pN _.:/=+@-]{1,128}$`)
	tagValuePattern = regexp.MustCompile(`^[\pL\pN _.:/=+@-]{0,256}$`)
	reservedTag     = regexp.MustCompile(`(?i)^(aws:.*|slipway\.io/.*|kubernetes\.io/cluster/.*|KubernetesCluster|Name|Role|AnsibleNodeName)$`)
)

func checkTags(tags map[string]string, p *components.Problems) {
	if len(tags) > maxTags {
		p.Say("tags", fmt.Sprintf("has %d tags", len(tags)), "the limit is %d", maxTags)
	}
	seen := map[string]bool{}
	for key, value := range settings.Sorted(tags) {
		switch {
		case reservedTag.MatchString(key):
			p.Add("tags."+key, value, "that tag is AWS's, Kubernetes' or Slipway's own")
		case !tagKeyPattern.MatchString(key) || !tagValuePattern.MatchString(value):
			p.Add("tags."+key, value, "a key has up to 128 and a value up to 256 letters, digits, spaces and _.:/=+-@")
		case seen[strings.ToLower(key)]:
			p.Add("tags."+key, value, "another key differs from it only in case, which IAM refuses")
		}
		seen[strings.ToLower(key)] = true
	}
}

// tags returns those of a resource. label follows the cluster's name in its Name.
func (c *Cloud) tags(label string) pulumi.StringMap {
	tags := pulumi.ToStringMap(c.settings.Tags)
	tags["Name"], tags[awscloud.ClusterTag] = pulumi.String(c.settings.Name+"-"+label), c.bucket
	return tags
}

// forKubernetes adds the tag that the cloud controller finds instances, subnets and the nodes' security group by.
func (c *Cloud) forKubernetes(tags pulumi.StringMap) pulumi.StringMap {
	tags[awscloud.KubernetesTag(c.settings.Name)] = pulumi.String("owned")
	return tags
}

// instanceTags returns the tags of a single machine, or of a pool's machines if name is empty.
func (c *Cloud) instanceTags(group components.Group, name string) pulumi.StringMap {
	tags := c.forKubernetes(c.tags(cmp.Or(name, string(group))))
	tags[awscloud.GroupTag], tags["Role"] = pulumi.String(group), pulumi.String("worker")
	tags["AnsibleFilter"] = pulumi.String(cmp.Or(c.settings.Tags["AnsibleFilter"], c.settings.Name))
	if group.Core() {
		tags["Role"] = pulumi.String(group)
	}
	if name != "" {
		tags[awscloud.MachineTag], tags["AnsibleNodeName"] = pulumi.String(name), pulumi.String(name)
	}
	return tags
}
