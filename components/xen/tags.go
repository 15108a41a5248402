package xen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/slipway/slipway/components"
)

// tagPrefix starts Slipway's own tags.
const tagPrefix = "slipway.io/"

func (own *Settings) checkTags(s *components.Settings, p *components.Problems) {
	check := func(key, tag string) {
		if tag == "" || strings.HasPrefix(tag, tagPrefix) {
			p.Add(key, tag, "a tag is not empty, and those that start with %s are Slipway's own", tagPrefix)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.Tags)) {
		check("tags."+key, key)
	}
	groups := groupsOf(s)
	for _, group := range slices.Sorted(maps.Keys(own.Tags)) {
		if _, ok := groups[components.Group(group)]; !ok {
			p.Say("xen.tags."+group, "is not a group of machines", "use one of %v", slices.Sorted(maps.Keys(groups)))
		}
		for i, tag := range own.Tags[group] {
			if key := fmt.Sprintf("xen.tags.%s[%d]", group, i); !p.Has(key) {
				check(key, tag)
			}
		}
	}
}

// tags returns a VM's. Xen Orchestra shows key=value as a scoped tag.
func (c *Cloud) tags(group components.Group, host string) []string {
	tags := append([]string{tagPrefix + "cluster=" + c.Settings.Name, tagPrefix + "group=" + string(group), tagPrefix + "host=" + host},
		c.own.Tags[string(group)]...)
	for key, value := range c.Settings.Tags {
		if value != "" {
			key += "=" + value
		}
		tags = append(tags, key)
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}
