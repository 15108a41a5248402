// Package provider is the slipway resource provider: it publishes to a cluster's store, waits on
// what machines report there, and runs the local cloud.
package provider

import (
	"context"
	"fmt"
	"os"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/slipway/slipway/internal/cloud"
	"github.com/slipway/slipway/internal/health"
	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/store"
)

// Server implements the provider. It takes no secrets, so the engine strips them and marks them again.
type Server struct {
	pulumirpc.UnimplementedResourceProviderServer
	engine      pulumirpc.EngineClient
	credentials string
	// running ends when the user interrupts the update.
	running context.Context
	cancel  context.CancelFunc
}

// New returns a provider that reports its progress to an engine.
func New(ctx context.Context, engine pulumirpc.EngineClient) *Server {
	s := &Server{engine: engine}
	s.running, s.cancel = context.WithCancel(ctx)
	return s
}

// call is one operation on one resource.
type call struct {
	*Server
	urn string
	// state holds the resource's outputs from before, if it has any.
	state *structpb.Struct
}

func (c call) log(severity pulumirpc.LogSeverity, ephemeral bool, message string) {
	_, _ = c.engine.Log(c.running, &pulumirpc.LogRequest{Severity: severity, Urn: c.urn, Ephemeral: ephemeral, Message: message}) // nowhere else to say it
}

func (c call) progress(message string) { c.log(pulumirpc.LogSeverity_INFO, true, message) }

func (c call) warn(message string) { c.log(pulumirpc.LogSeverity_WARNING, false, message) }

func (c call) open(ctx context.Context, url string) (store.Store, error) {
	operator, err := cloud.Operator(ctx, url, c.credentials)
	if err != nil {
		return nil, err
	}
	return operator.Store(), nil
}

func (c call) waiter(s store.Store) health.Waiter {
	return health.Waiter{Store: s, Progress: c.progress}
}

// Rehearsing comes from the environment so that no stack file can switch the wait off.
func Rehearsing() bool { return os.Getenv("SLIPWAY_REHEARSAL") == "1" }

// GetPluginInfo implements the provider protocol.
func (*Server) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: "1.0.0"}, nil
}

// CheckConfig implements the provider protocol.
func (*Server) CheckConfig(_ context.Context, r *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return &pulumirpc.CheckResponse{Inputs: r.News}, nil
}

// Configure implements the provider protocol.
func (s *Server) Configure(_ context.Context, r *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	// Here secrets come marked, since the engine has yet to learn that this provider takes none.
	config, err := decode[struct{ Credentials string }](r.GetArgs())
	s.credentials = config.Credentials
	return &pulumirpc.ConfigureResponse{SupportsPreview: true}, err
}

// Cancel implements the provider protocol.
func (s *Server) Cancel(context.Context, *emptypb.Empty) (*emptypb.Empty, error) {
	s.cancel()
	return &emptypb.Empty{}, nil
}

// Invoke implements the provider protocol.
func (s *Server) Invoke(ctx context.Context, r *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error) {
	in, err := decode[resource.Agent](r.Args)
	if err != nil {
		return nil, err
	}
	result := outputs{}
	switch r.Tok {
	case resource.BuildAgentToken:
		_, result["digest"], err = BuildAgent(ctx, ".", in.Architecture)
	case resource.WasReadyToken:
		result["ready"], err = call{Server: s}.wasReady(ctx, in.Store)
	default:
		err = fmt.Errorf("the slipway provider has no function %s", r.Tok)
	}
	if err != nil {
		return nil, err
	}
	values, err := structpb.NewStruct(result)
	return &pulumirpc.InvokeResponse{Return: values}, err
}

// outputs are properties as the protocol carries them.
type outputs = map[string]any

// decode returns typed inputs, with what is not known yet left empty.
func decode[T any](properties *structpb.Struct) (T, error) {
	known, err := plugin.UnmarshalProperties(properties, plugin.MarshalOptions{SkipNulls: true})
	if err != nil {
		return *new(T), err
	}
	return resource.Convert[T](known.Mappable())
}
