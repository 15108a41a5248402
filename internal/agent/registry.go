package agent

import (
	"context"
	"encoding/json"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	cri "k8s.io/cri-api/pkg/apis/runtime/v1"
	provider "k8s.io/kubelet/pkg/apis/credentialprovider/v1"

	"github.com/slipway/slipway/internal/agent/render"
	"github.com/slipway/slipway/internal/release"
)

// Credentials answers one request of the kubelet for a registry's credentials, as this machine.
func Credentials(ctx context.Context, in io.Reader, out io.Writer) error {
	var request provider.CredentialProviderRequest
	if err := json.NewDecoder(in).Decode(&request); err != nil {
		return err
	}
	machine, _, err := Connect(ctx)
	if err != nil {
		return err
	}
	login, err := machine.Login(ctx, request.Image)
	if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(provider.CredentialProviderResponse{
		TypeMeta:     meta.TypeMeta{APIVersion: request.APIVersion, Kind: "CredentialProviderResponse"},
		CacheKeyType: provider.RegistryPluginCacheKeyType, CacheDuration: &meta.Duration{Duration: login.Lifetime / 2},
		Auth: map[string]provider.AuthConfig{registryOf(request.Image): {Username: login.Username, Password: login.Password}},
	})
}

func registryOf(image string) string {
	host, _, _ := strings.Cut(image, "/")
	return host
}

// pullSandbox pulls the sandbox image if its registry needs a login: containerd would ask without one.
func (n *nodePart) pullSandbox(ctx context.Context, m render.Machine) error {
	image := m.Mirror.Image(release.PauseImage)
	if n.sandbox == image || !slices.ContainsFunc(m.Cloud.Registries, func(pattern string) bool {
		matches, _ := path.Match(pattern, registryOf(image)) // a malformed one matches nothing
		return matches
	}) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	login, err := n.cloud.Login(ctx, image)
	if err != nil {
		return err
	}
	connection, err := grpc.NewClient("unix://"+render.RuntimeSocket, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer func() { _ = connection.Close() }()
	_, err = cri.NewImageServiceClient(connection).PullImage(ctx, &cri.PullImageRequest{
		Image: &cri.ImageSpec{Image: image}, Auth: &cri.AuthConfig{Username: login.Username, Password: login.Password},
	})
	if err == nil {
		n.sandbox = image
	}
	return err
}
