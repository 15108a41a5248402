// Slipway builds and operates a Kubernetes cluster from a stack file.
package main

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/stacks"
)

func main() { pulumi.Run(run) }

func run(ctx *pulumi.Context) error {
	outputs, err := stacks.Run(ctx)
	for name, value := range outputs {
		ctx.Export(name, value)
	}
	return err
}
