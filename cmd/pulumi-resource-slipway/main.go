// Command pulumi-resource-slipway is the provider plugin. Pulumi starts it, and it has three more uses:
//
//	pulumi-resource-slipway gateway SITE                  serve a local cluster's machines
//	pulumi-resource-slipway standin PACKAGE ...           be an official plugin's stand-in
//	pulumi-resource-slipway openshift-install-double ...  be OpenShift's installer in a rehearsal
package main

import (
	"context"
	"log"
	"os"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/slipway/slipway/internal/cloud/local/host"
	"github.com/slipway/slipway/internal/openshift/double"
	"github.com/slipway/slipway/internal/plugin"
	"github.com/slipway/slipway/internal/provider"
)

func main() {
	log.SetOutput(os.Stderr) // Pulumi's SDK has led it into a log of its own
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	switch {
	case len(args) == 2 && args[0] == provider.GatewayArgument:
		return host.Site(args[1]).ServeGateway()
	case len(args) > 0 && args[0] == provider.DoubleArgument:
		return double.Run(args[1:], os.Stdout, os.Stderr)
	case len(args) > 2 && args[0] == "standin":
		return standIn(args[1], args[2:])
	}
	return plugin.Serve(args, func(ctx context.Context, engine string) (pulumirpc.ResourceProviderServer, error) {
		connection, err := grpc.NewClient(engine, grpc.WithTransportCredentials(insecure.NewCredentials()))
		return provider.New(ctx, pulumirpc.NewEngineClient(connection)), err
	})
}
