// Package cloud picks the run-time implementation of a cloud from its store's URL.
package cloud

import (
	"context"
	"fmt"
	"net/url"

	"github.com/slipway/slipway/internal/cloud/aws"
	"github.com/slipway/slipway/internal/cloud/lan"
	"github.com/slipway/slipway/internal/cloud/lan/remote"
	"github.com/slipway/slipway/internal/cloud/local"
	"github.com/slipway/slipway/internal/cloud/oci"
	"github.com/slipway/slipway/internal/platform"
	"github.com/slipway/slipway/internal/spec"
)

// Machine connects the agent to the cloud that it was booted in.
func Machine(ctx context.Context, boot spec.Boot) (platform.Machine, error) {
	u, err := url.Parse(boot.Store)
	if err != nil {
		return nil, err
	}
	switch u.Scheme {
	case "http":
		return local.Connect(u)
	case "s3":
		return aws.Connect(u, boot)
	case "oci":
		return oci.Connect(u, boot)
	case lan.Scheme:
		return lan.Connect(u)
	}
	return nil, fmt.Errorf("no cloud has a store like %s", boot.Store)
}

// Operator connects the provider to the cloud of a store. The credentials are that cloud's
// settings from the stack, as its components package encoded them.
func Operator(ctx context.Context, storeURL, credentials string) (platform.Operator, error) {
	u, err := url.Parse(storeURL)
	if err != nil {
		return nil, err
	}
	switch u.Scheme {
	case "file":
		return local.Operator(u.Path), nil
	case "s3":
		return aws.NewOperator(ctx, u, credentials)
	case "oci":
		return oci.NewOperator(u, credentials)
	case lan.Scheme:
		return remote.At(u, credentials)
	}
	return nil, fmt.Errorf("no cloud has a store like %s", storeURL)
}
