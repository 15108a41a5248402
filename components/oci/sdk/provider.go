// Package sdk and those below it bind what Slipway uses of the official pulumi-oci plugin. They are Slipway's own,
// with the names of github.com/pulumi/pulumi-oci/sdk/v4/go/oci and its packages, which can take their place.
package sdk

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/internal/bind"
)

// Plugin is the release that the bindings are checked against, and that Pulumi installs.
var Plugin = &bind.Plugin{Version: "4.20.0"}

// Provider is the plugin with settings of its own. It takes none from the stack's config.
type Provider struct{ pulumi.ProviderResourceState }

// NewProvider registers a Provider.
var NewProvider = bind.NewResource[Provider, ProviderArgs](Plugin, "pulumi:providers:oci")

// ProviderArgs are the inputs of a Provider.
type ProviderArgs struct {
	Region             pulumi.StringPtrInput `pulumi:"region"`
	Auth               pulumi.StringPtrInput `pulumi:"auth"`
	ConfigFileProfile  pulumi.StringPtrInput `pulumi:"configFileProfile"`
	TenancyOcid        pulumi.StringPtrInput `pulumi:"tenancyOcid"`
	UserOcid           pulumi.StringPtrInput `pulumi:"userOcid"`
	Fingerprint        pulumi.StringPtrInput `pulumi:"fingerprint"`
	PrivateKey         pulumi.StringPtrInput `pulumi:"privateKey"`
	PrivateKeyPath     pulumi.StringPtrInput `pulumi:"privateKeyPath"`
	PrivateKeyPassword pulumi.StringPtrInput `pulumi:"privateKeyPassword"`
}
