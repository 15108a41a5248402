package oci

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	ocicloud "github.com/slipway/slipway/internal/cloud/oci"
	"github.com/slipway/slipway/internal/settings"
)

// OCI allows 10 free-form tags, and Slipway puts up to 2 on a resource.
const maxTags = 8

var tagKeyPattern = regexp.MustCompile(`^[!-\-/-~]{1,100}$`)

func checkTags(tags map[string]string, p *components.Problems) {
	if len(tags) > maxTags {
		p.Say("tags", fmt.Sprintf("has %d tags", len(tags)), "the limit is %d", maxTags)
	}
	seen := map[string]bool{}
	for key, value := range settings.Sorted(tags) {
		plain := strings.ToLower(key)
		switch {
		case strings.HasPrefix(plain, "slipway-"):
			p.Add("tags."+key, value, "that tag is Slipway's own")
		case !tagKeyPattern.MatchString(key) || len(value) > 256:
			p.Add("tags."+key, value, "a key has up to 100 ASCII characters and no dot or space, and a value up to 256 bytes")
		case seen[plain]:
			p.Add("tags."+key, value, "another key differs from it only in case, which OCI refuses")
		}
		seen[plain] = true
	}
}

// tags returns the free-form tags of a resource.
func (c *Cloud) tags() pulumi.StringMap {
	tags := pulumi.ToStringMap(c.settings.Tags)
	tags[ocicloud.ClusterTag] = pulumi.String(c.bucket.Name)
	return tags
}

// groupTagName is the defined tag's, with its namespace.
func (c *Cloud) groupTagName() string { return c.bucket.Name + "." + ocicloud.GroupTag }

// definedTags returns the tag that gives a group's instances their rights.
func (c *Cloud) definedTags(g *group) pulumi.StringMap {
	return pulumi.StringMap{c.groupTagName(): pulumi.String(g.name)}
}
