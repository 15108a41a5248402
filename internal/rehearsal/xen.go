package rehearsal

import (
	"context"
	"io"

	"github.com/slipway/slipway/internal/kit"
	"github.com/slipway/slipway/internal/standin/xen"
	"github.com/slipway/slipway/internal/xo"
)

// Xen is rehearsed against a stand-in for the plugin, whose pool has whatever the stack file names.
var Xen = &Cloud{
	Variables: []string{"XOA_"}, Package: xo.Package,
	Emulate: func(_ context.Context, _ *kit.Kit, _ []byte, log io.Writer) (Emulator, error) {
		return xen.Serve(xen.NewPool(log))
	},
}
