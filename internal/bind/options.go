package bind

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// With returns options with more of them, and leaves the first list as it is.
func With(opts []pulumi.ResourceOption, more ...pulumi.ResourceOption) []pulumi.ResourceOption {
	return slices.Concat(opts, more)
}

// After makes a resource depend on others.
func After(resources ...pulumi.Resource) pulumi.ResourceOption { return pulumi.DependsOn(resources) }

// Optional leaves an empty text unset.
func Optional(text string) pulumi.StringPtrInput {
	if text == "" {
		return nil
	}
	return pulumi.String(text)
}

// Reason returns why a look-up failed, on one line and without the engine's preamble.
func Reason(err error) string {
	text := err.Error()
	if _, rest, ok := strings.Cut(text, "returned an error: "); ok {
		text = rest
	}
	return strings.Join(strings.Fields(text), " ")
}
