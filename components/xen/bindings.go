package xen

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/internal/bind"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/xo"
)

// vm is a resource of the official plugin, with the outputs of xo.VMState.
type vm struct {
	pulumi.CustomResourceState
	Disks     pulumi.ArrayOutput       `pulumi:"disks"`
	Addresses pulumi.StringArrayOutput `pulumi:"ipv4Addresses"`
}

// newVM registers a VM whose inputs are those of plain, with the ones that other resources produce taken from late.
func newVM(ctx *pulumi.Context, name string, plain xo.VM, late pulumi.Map, opts ...pulumi.ResourceOption) (*vm, error) {
	inputs, err := bind.Inputs(plain, late)
	if err != nil {
		return nil, err
	}
	var made vm
	return &made, ctx.RegisterResource(xo.VMToken, name, inputs, &made, append(opts, pulumi.Version(xo.Version), pulumi.PluginDownloadURL(xo.DownloadURL))...)
}

// invoke calls one of the official plugin's functions.
func invoke[Args, Result any](ctx *pulumi.Context, f xo.Function[Args, Result], args Args) (Result, error) {
	var answer map[string]any
	inputs, err := resource.Convert[map[string]any](args)
	if err == nil {
		err = ctx.Invoke(string(f), inputs, &answer, pulumi.Version(xo.Version), pulumi.PluginDownloadURL(xo.DownloadURL))
	}
	if err != nil {
		return *new(Result), err
	}
	return resource.Convert[Result](answer)
}
