package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil/rpcerror"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

// kind is a type of resource with inputs T. None is ever replaced. All but apply are optional.
type kind[T any] struct {
	// check refuses inputs, at preview too. old is nil for a new resource.
	check func(ctx context.Context, c call, old *T, in T) error
	// settle returns inputs that the provider chooses.
	settle func(old *T, in T) (outputs, error)
	// apply creates or updates the resource, adopting what a killed update left. old is nil for a new one.
	apply func(ctx context.Context, c call, old *T, in T) (outputs, error)
	// sound says whether the resource needs nothing now. If not, it is applied though its inputs are the same.
	sound  func(ctx context.Context, c call, in T) (bool, error)
	remove func(ctx context.Context, c call, in T) error
	// changing says that an update changes the outputs, so a preview does not know them.
	changing bool
	// keepsInputs says that the inputs of an update hold even if it fails.
	keepsInputs bool
	// foreseen says that apply touches nothing, so a preview calls it too.
	foreseen bool
}

// untyped is a kind that takes its inputs as they come from the engine.
type untyped = kind[*structpb.Struct]

func (k kind[T]) untyped() untyped {
	both := func(oldProperties **structpb.Struct, properties *structpb.Struct) (*T, T, error) {
		in, err := decode[T](properties)
		if oldProperties == nil {
			return nil, in, err
		}
		old, oldErr := decode[T](*oldProperties)
		return &old, in, errors.Join(err, oldErr)
	}
	return untyped{
		changing: k.changing, keepsInputs: k.keepsInputs, foreseen: k.foreseen,
		check: func(ctx context.Context, c call, oldProperties **structpb.Struct, properties *structpb.Struct) error {
			old, in, err := both(oldProperties, properties)
			if err != nil || k.check == nil {
				return err
			}
			return k.check(ctx, c, old, in)
		},
		settle: func(oldProperties **structpb.Struct, properties *structpb.Struct) (outputs, error) {
			old, in, err := both(oldProperties, properties)
			if err != nil || k.settle == nil {
				return nil, err
			}
			return k.settle(old, in)
		},
		apply: func(ctx context.Context, c call, oldProperties **structpb.Struct, properties *structpb.Struct) (outputs, error) {
			old, in, err := both(oldProperties, properties)
			if err != nil {
				return nil, err
			}
			return k.apply(ctx, c, old, in)
		},
		sound: func(ctx context.Context, c call, properties *structpb.Struct) (bool, error) {
			in, err := decode[T](properties)
			if err != nil || k.sound == nil {
				return true, err
			}
			return k.sound(ctx, c, in)
		},
		remove: func(ctx context.Context, c call, properties *structpb.Struct) error {
			in, err := decode[T](properties)
			if err != nil || k.remove == nil {
				return err
			}
			return k.remove(ctx, c, in)
		},
	}
}

func kindOf(resourceURN string) untyped { return kinds[string(urn.URN(resourceURN).Type())] }

// Check implements the provider protocol. The engine calls it before anything else on a resource.
func (s *Server) Check(_ context.Context, r *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	k, old := kindOf(r.Urn), &r.Olds
	if k.apply == nil {
		return nil, fmt.Errorf("the slipway provider has no resource like %s", r.Urn)
	}
	if len(r.GetOlds().GetFields()) == 0 {
		old = nil
	}
	if err := k.check(s.running, call{s, r.Urn, nil}, old, r.News); err != nil {
		return nil, err
	}
	chosen, err := k.settle(old, r.News)
	inputs, structErr := structpb.NewStruct(chosen)
	if err := errors.Join(err, structErr); err != nil {
		return nil, err
	}
	proto.Merge(r.News, inputs)
	return &pulumirpc.CheckResponse{Inputs: r.News}, nil
}

// Diff implements the provider protocol.
func (s *Server) Diff(_ context.Context, r *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	if proto.Equal(r.OldInputs, r.News) {
		if sound, err := kindOf(r.Urn).sound(s.running, call{s, r.Urn, r.Olds}, r.News); sound || err != nil {
			return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}, err
		}
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_SOME}, nil
	}
	// The engine works out which inputs differ, and shows them.
	return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_UNKNOWN}, nil
}

// Create implements the provider protocol.
func (s *Server) Create(_ context.Context, r *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	if r.Preview && !kindOf(r.Urn).foreseen {
		return &pulumirpc.CreateResponse{}, nil
	}
	result, err := kindOf(r.Urn).apply(s.running, call{s, r.Urn, nil}, nil, r.Properties)
	if err != nil {
		return nil, err
	}
	properties, err := structpb.NewStruct(result)
	return &pulumirpc.CreateResponse{Id: urn.URN(r.Urn).Name(), Properties: properties}, err
}

// Update implements the provider protocol.
func (s *Server) Update(_ context.Context, r *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	k := kindOf(r.Urn)
	if r.Preview && k.changing {
		return &pulumirpc.UpdateResponse{}, nil
	} else if r.Preview && !k.foreseen {
		return &pulumirpc.UpdateResponse{Properties: r.Olds}, nil
	}
	result, err := k.apply(s.running, call{s, r.Urn, r.Olds}, &r.OldInputs, r.News)
	if err != nil && k.keepsInputs {
		return nil, rpcerror.WithDetails(rpcerror.New(codes.Unknown, "the update did not finish"),
			&pulumirpc.ErrorResourceInitFailed{Id: r.Id, Properties: r.Olds, Inputs: r.News, Reasons: []string{err.Error()}})
	} else if err != nil {
		return nil, err
	}
	properties, err := structpb.NewStruct(result)
	return &pulumirpc.UpdateResponse{Properties: properties}, err
}

// Read implements the provider protocol. Diff looks at the world on every update, so a refresh has nothing to add,
// and an outage can drop nothing from the state.
func (*Server) Read(_ context.Context, r *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	return &pulumirpc.ReadResponse{Id: r.Id, Properties: r.Properties, Inputs: r.Inputs}, nil
}

// Delete implements the provider protocol.
func (s *Server) Delete(_ context.Context, r *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, kindOf(r.Urn).remove(s.running, call{s, r.Urn, r.Properties}, r.OldInputs)
}
