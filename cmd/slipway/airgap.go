package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/slipway/slipway/internal/airgap"
	"github.com/slipway/slipway/internal/spec"
)

// fill copies from upstream, or from the mirrors in FILES_FROM and IMAGES_FROM.
func fill(ctx context.Context, t target) error {
	operator, err := t.operator(ctx)
	if err != nil {
		return err
	}
	cloud, ok := operator.(airgap.Cloud)
	if !ok {
		return fmt.Errorf("the cloud of stack %s has no registry to fill", t.stack)
	}
	return airgap.Fill(ctx, cloud, spec.Mirror{Files: os.Getenv("FILES_FROM"), Images: os.Getenv("IMAGES_FROM")}, log.New(os.Stdout, "", 0))
}
