package standin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/slipway/slipway/internal/standin/terraform"
)

type provider struct {
	Base
	tf *terraform.Provider
}

var wireOptions = plugin.MarshalOptions{KeepUnknowns: true, KeepSecrets: true, SkipNulls: true}

func unmarshal(s *structpb.Struct) (resource.PropertyMap, error) {
	return plugin.UnmarshalProperties(s, wireOptions)
}

func marshal(m resource.PropertyMap) (*structpb.Struct, error) {
	return plugin.MarshalProperties(m, wireOptions)
}

func (p *provider) Cancel(ctx context.Context, _ *emptypb.Empty) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, p.tf.Stop(ctx)
}

func (p *provider) Configure(ctx context.Context, req *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	schema, schemaErr := p.tf.ConfigSchema()
	args, err := unmarshal(req.GetArgs())
	if err := errors.Join(schemaErr, err); err != nil {
		return nil, err
	}
	config, err := providerConfig(newShape(schema), args)
	if err != nil {
		return nil, fmt.Errorf("provider configuration: %w", err)
	}
	return &pulumirpc.ConfigureResponse{AcceptSecrets: true, SupportsPreview: true}, p.tf.Configure(ctx, config)
}

// providerConfig allows for stack configuration, and some SDKs, sending everything as a string of JSON.
func providerConfig(s *shape, args resource.PropertyMap) (cty.Value, error) {
	for _, enginesOwn := range []resource.PropertyKey{"version", "pluginDownloadURL", "__internal"} {
		delete(args, enginesOwn)
	}
	for _, f := range s.fields {
		if v := revealed(args[f.key]); v.IsString() && !f.ty.IsPrimitiveType() {
			var decoded any
			if json.Unmarshal([]byte(v.StringValue()), &decoded) == nil {
				args[f.key] = resource.NewPropertyValue(decoded)
			}
		}
	}
	return s.config(args)
}

func (p *provider) Invoke(ctx context.Context, req *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error) {
	schema, schemaErr := p.tf.DataSourceSchema(terraformType(req.GetTok()))
	args, err := unmarshal(req.GetArgs())
	if err := errors.Join(schemaErr, err); err != nil {
		return nil, err
	}
	s := newShape(schema)
	config, err := s.config(args)
	if err != nil {
		return nil, err
	}
	result, err := p.tf.Query(ctx, schema, config)
	if err != nil {
		return nil, err
	}
	outputs, err := marshal(s.outputs(result, args))
	return &pulumirpc.InvokeResponse{Return: outputs}, err
}
