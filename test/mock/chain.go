package mock

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// Chain is a line of resources in which each waits for the one before, with the time that the last exists at.
type Chain struct {
	Resources []Resource
	Time      time.Duration
}

// Holds reports whether the chain has a resource of a type.
func (c Chain) Holds(kind string) bool {
	return slices.ContainsFunc(c.Resources, func(r Resource) bool { return r.Type == kind })
}

func (c Chain) String() string {
	var links []string
	for _, r := range c.Resources {
		links = append(links, r.Type[strings.LastIndex(r.Type, ":")+1:])
	}
	return fmt.Sprintf("%.0f s: %s", c.Time.Seconds(), strings.Join(links, ", "))
}

// Longest returns the longest chain that ends in a resource of a type. seconds holds how long each type takes
// to make, and any other takes two.
func (r *Run) Longest(kind string, seconds map[string]int) Chain {
	known := map[*pulumirpc.RegisterResourceRequest]Chain{}
	var longest func(ends func(Resource) bool) Chain
	longest = func(ends func(Resource) bool) (best Chain) {
		for _, last := range r.Resources {
			if !last.Custom || !ends(last) {
				continue
			}
			chain, ok := known[last.RegisterResourceRequest]
			if !ok {
				before := longest(func(other Resource) bool {
					return slices.ContainsFunc(last.Dependencies, func(urn string) bool { return strings.HasSuffix(urn, other.Type+"::"+other.Name) })
				})
				chain = Chain{append(slices.Clone(before.Resources), last), before.Time + time.Duration(cmp.Or(seconds[last.Type], 2))*time.Second}
				known[last.RegisterResourceRequest] = chain
			}
			if chain.Time > best.Time {
				best = chain
			}
		}
		return best
	}
	return longest(func(last Resource) bool { return last.Type == kind })
}
