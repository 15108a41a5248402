package rehearsal

import (
	"context"
	"io"

	"github.com/slipway/slipway/internal/cloud/aws/moto"
	"github.com/slipway/slipway/internal/kit"
)

// AWS is rehearsed with the real provider against moto.
var AWS = &Cloud{
	Tools: []string{"moto_server", "terraform-provider-aws"}, Variables: []string{"AWS_"},
	Package: "aws", Kept: []string{"region", "defaultTags", "ignoreTags"},
	Emulate: func(ctx context.Context, k *kit.Kit, stackFile []byte, log io.Writer) (Emulator, error) {
		return moto.Start(ctx, k, stackFile, log)
	},
}
