package xen

import (
	"context"
	"errors"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	slipway "github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/standin"
	"github.com/slipway/slipway/internal/xo"
)

// Server is the plugin. It runs in the process that holds its Pool, and the engine attaches to it.
type Server struct {
	standin.Base
	*Pool
	port int
	stop chan bool
}

// Serve listens on loopback until Stop.
func Serve(pool *Pool) (*Server, error) {
	s := &Server{Pool: pool, stop: make(chan bool)}
	handle, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Cancel: s.stop, Init: func(g *grpc.Server) error {
		pulumirpc.RegisterResourceProviderServer(g, s)
		return nil
	}})
	s.port = handle.Port
	return s, err
}

// Environment has the engine use this server instead of starting a plugin.
func (s *Server) Environment() []string {
	return []string{fmt.Sprintf("PULUMI_DEBUG_PROVIDERS=%s:%d", xo.Package, s.port)}
}

// Stop ends the server.
func (s *Server) Stop() { close(s.stop) }

func properties(from *structpb.Struct) (resource.PropertyMap, error) {
	return plugin.UnmarshalProperties(from, plugin.MarshalOptions{KeepUnknowns: true, SkipNulls: true})
}

func check(token string, inputs *structpb.Struct) error {
	given, err := properties(inputs)
	if err != nil {
		return err
	}
	return Validate(token, given)
}

// state returns a VM's outputs. The two configs are never read back, so they are as they were last given.
func state(vm VM, given *structpb.Struct) (*structpb.Struct, error) {
	outputs, err := slipway.Convert[map[string]any](vm.VM)
	if err != nil {
		return nil, err
	}
	outputs["ipv4Addresses"] = []any{}
	if vm.Lease.IsValid() {
		// Guest tools also report the addresses of a node's bridges.
		outputs["ipv4Addresses"] = []any{"192.0.2.1", vm.Lease.String()}
	}
	for _, key := range []string{"cloudConfig", "cloudNetworkConfig"} {
		outputs[key] = given.AsMap()[key]
	}
	return structpb.NewStruct(outputs)
}

// Attach implements the provider protocol.
func (*Server) Attach(context.Context, *pulumirpc.PluginAttach) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

// Configure implements the provider protocol.
func (*Server) Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return &pulumirpc.ConfigureResponse{SupportsPreview: true}, nil
}

// Invoke implements the provider protocol.
func (s *Server) Invoke(_ context.Context, r *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error) {
	if err := check(r.Tok, r.Args); err != nil {
		return nil, err
	}
	found, err := s.LookUp(r.Tok, r.Args.AsMap())
	result, structErr := structpb.NewStruct(found)
	return &pulumirpc.InvokeResponse{Return: result}, errors.Join(err, structErr)
}

// Check implements the provider protocol.
func (*Server) Check(_ context.Context, r *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return &pulumirpc.CheckResponse{Inputs: r.News}, check(string(resource.URN(r.Urn).Type()), r.News)
}

// Diff implements the provider protocol. As the plugin does, it compares the inputs with the VM's last known state.
func (*Server) Diff(_ context.Context, r *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	olds, oldErr := properties(r.Olds)
	news, err := properties(r.News)
	d := &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}
	for name, property := range xo.Described()[xo.VMToken].Inputs.Properties {
		if key := resource.PropertyKey(name); !olds[key].DeepEquals(news[key]) {
			d.Changes, d.Diffs = pulumirpc.DiffResponse_DIFF_SOME, append(d.Diffs, name)
			if property.Replaces {
				d.Replaces = append(d.Replaces, name)
			}
		}
	}
	return d, errors.Join(oldErr, err)
}

// Create implements the provider protocol.
func (s *Server) Create(_ context.Context, r *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	if r.Preview {
		return &pulumirpc.CreateResponse{Properties: r.Properties}, nil
	}
	in, err := slipway.Convert[xo.VM](r.Properties.AsMap())
	if err != nil {
		return nil, err
	}
	vm, err := s.create(in)
	outputs, stateErr := state(vm, r.Properties)
	return &pulumirpc.CreateResponse{Id: vm.ID, Properties: outputs}, errors.Join(err, stateErr)
}

// Update implements the provider protocol.
func (s *Server) Update(_ context.Context, r *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	if r.Preview {
		r.News.Fields["ipv4Addresses"] = r.Olds.Fields["ipv4Addresses"]
		return &pulumirpc.UpdateResponse{Properties: r.News}, nil
	}
	in, err := slipway.Convert[xo.VM](r.News.AsMap())
	if err != nil {
		return nil, err
	}
	vm, err := s.update(r.Id, in)
	outputs, stateErr := state(vm, r.News)
	return &pulumirpc.UpdateResponse{Properties: outputs}, errors.Join(err, stateErr)
}

// Read implements the provider protocol.
func (s *Server) Read(_ context.Context, r *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	vm, ok := s.find(r.Id)
	if !ok {
		return &pulumirpc.ReadResponse{}, nil
	}
	outputs, err := state(vm, r.Properties)
	return &pulumirpc.ReadResponse{Id: r.Id, Properties: outputs, Inputs: r.Inputs}, err
}

// Delete implements the provider protocol.
func (s *Server) Delete(_ context.Context, r *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.Remove(r.Id)
}
