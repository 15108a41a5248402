package resource

import "github.com/slipway/slipway/internal/spec"

// Tokens of the resources that do what OCI's own provider does not.
const (
	OCIContentsToken = "slipway:oci:Contents"
	OCIMembersToken  = "slipway:oci:Members"
)

// OCIContents empties the store's bucket when it is deleted. Its output is "url", the same as its Store.
type OCIContents struct{ Stored }

// OCIMembers replaces, after a drain, the members of instance pools that were made from another configuration.
// When it is deleted, the pools stop waiting for drains.
type OCIMembers struct {
	Stored
	Group         spec.Group `json:"group"`
	Pools         []string   `json:"pools"`
	Configuration string     `json:"configuration"`
	// Unavailable is how many are replaced at once.
	Unavailable int `json:"unavailable"`
}
