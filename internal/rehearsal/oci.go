package rehearsal

import (
	"context"
	"io"

	"github.com/slipway/slipway/internal/cloud/oci/emulator"
	"github.com/slipway/slipway/internal/kit"
)

// OCI is rehearsed with the real provider against an emulator of Slipway's own.
var OCI = &Cloud{
	Tools: []string{"terraform-provider-oci"}, Variables: []string{"OCI_", "TF_VAR_"},
	Package: "oci", Kept: []string{"region", "ignoreDefinedTags"},
	Emulate: func(_ context.Context, _ *kit.Kit, stackFile []byte, _ io.Writer) (Emulator, error) {
		tenancy := emulator.New()
		tenancy.Invent(stackFile)
		return emulator.Serve(tenancy)
	},
}
