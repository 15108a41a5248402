package bind

import (
	"reflect"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// Plugin is a published Pulumi plugin that is used without its Go SDK. Its resources and functions
// are declared with structs whose fields have the "pulumi" tags of the plugin's schema.
type Plugin struct {
	// DownloadURL is empty for Pulumi's own plugins.
	Version, DownloadURL string
	// Members lists what has been declared, for a test to compare with the plugin's schema.
	Members []Member
}

// Member is a resource or a function of a Plugin.
type Member struct {
	Token   string
	In, Out reflect.Type
}

// NewResource declares a resource and returns its constructor. The fields of Args are inputs,
// or structs, pointers and slices that lead to inputs.
func NewResource[R, Args any, P interface {
	*R
	pulumi.Resource
}](p *Plugin, token string) func(*pulumi.Context, string, *Args, ...pulumi.ResourceOption) (*R, error) {
	p.Members = append(p.Members, Member{token, reflect.TypeFor[Args](), reflect.TypeFor[R]()})
	return func(ctx *pulumi.Context, name string, args *Args, opts ...pulumi.ResourceOption) (*R, error) {
		r := new(R)
		own := []pulumi.ResourceOption{pulumi.Version(p.Version), pulumi.PluginDownloadURL(p.DownloadURL)}
		return r, ctx.RegisterResource(token, name, input(reflect.ValueOf(args)), P(r), append(own, opts...)...)
	}
}

// NewFunction declares a function and returns it. The fields of Args and Result are plain values.
func NewFunction[Result, Args any](p *Plugin, token string) func(*pulumi.Context, *Args, ...pulumi.InvokeOption) (*Result, error) {
	p.Members = append(p.Members, Member{token, reflect.TypeFor[Args](), reflect.TypeFor[Result]()})
	return func(ctx *pulumi.Context, args *Args, opts ...pulumi.InvokeOption) (*Result, error) {
		result := new(Result)
		own := []pulumi.InvokeOption{pulumi.Version(p.Version), pulumi.PluginDownloadURL(p.DownloadURL)}
		return result, ctx.Invoke(token, args, result, append(own, opts...)...)
	}
}

// input turns structs into maps, leaving out the fields that are nil.
func input(v reflect.Value) pulumi.Input {
	if given, ok := v.Interface().(pulumi.Input); ok {
		return given
	}
	if v = reflect.Indirect(v); v.Kind() == reflect.Slice {
		items := make(pulumi.Array, v.Len())
		for i := range items {
			items[i] = input(v.Index(i))
		}
		return items
	}
	properties := pulumi.Map{}
	for field, value := range v.Fields() {
		if !value.IsNil() {
			properties[field.Tag.Get("pulumi")] = input(value)
		}
	}
	return properties
}
