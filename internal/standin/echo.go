package standin

import (
	"context"
	"maps"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/slipway/slipway/internal/plugin"
)

// ServeEcho runs a plugin that makes nothing and checks nothing: each resource's outputs are its inputs.
// It stands in for the kubernetes plugin in a rehearsal, where no cluster exists.
func ServeEcho(args []string) error {
	return plugin.Serve(args, func(context.Context, string) (pulumirpc.ResourceProviderServer, error) { return &echo{}, nil })
}

// Base is what every stand-in answers alike.
type Base struct {
	pulumirpc.UnimplementedResourceProviderServer
}

// GetPluginInfo claims a version above any SDK's, because the engine warns of a plugin older than the one asked for.
func (*Base) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: "999.0.0"}, nil
}

type echo struct{ Base }

// withStatus adds the one output that the program reads. Without it, every preview would take it for unknown.
func withStatus(inputs *structpb.Struct) *structpb.Struct {
	fields := map[string]*structpb.Value{"status": structpb.NewStructValue(&structpb.Struct{})}
	maps.Copy(fields, inputs.GetFields())
	return &structpb.Struct{Fields: fields}
}

func (*echo) Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return &pulumirpc.ConfigureResponse{AcceptSecrets: true}, nil
}

func (*echo) Check(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return &pulumirpc.CheckResponse{Inputs: req.GetNews()}, nil
}

// Diff leaves the comparison to the engine.
func (*echo) Diff(context.Context, *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return &pulumirpc.DiffResponse{}, nil
}

func (*echo) Create(_ context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	return &pulumirpc.CreateResponse{Id: "not-installed", Properties: withStatus(req.GetProperties())}, nil
}

func (*echo) Read(_ context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	return &pulumirpc.ReadResponse{Id: req.GetId(), Properties: req.GetProperties(), Inputs: req.GetInputs()}, nil
}

func (*echo) Update(_ context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	return &pulumirpc.UpdateResponse{Properties: withStatus(req.GetNews())}, nil
}

func (*echo) Delete(context.Context, *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}
