package provider

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

func TestCredentialsArriveAsASecret(t *testing.T) {
	args, err := plugin.MarshalProperties(resource.PropertyMap{"credentials": resource.MakeSecret(resource.NewProperty("key"))},
		plugin.MarshalOptions{KeepSecrets: true})
	if err != nil {
		t.Fatal(err)
	}
	s := New(t.Context(), nil)
	if _, err := s.Configure(t.Context(), &pulumirpc.ConfigureRequest{Args: args}); err != nil || s.credentials != "key" {
		t.Fatalf("got %q and %v", s.credentials, err)
	}
}
