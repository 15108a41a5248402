package aws

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/platform"
)

var ecrImage = regexp.MustCompile(`^\d{12}\.dkr\.ecr\.([a-z0-9-]+)\.([a-z0-9.]+)(/|$)`)

// Login returns credentials for an image in ECR, in any region of the partition.
func (c client) Login(ctx context.Context, image string) (platform.Login, error) {
	host := ecrImage.FindStringSubmatch(image)
	if host == nil || host[2] != c.domain {
		return platform.Login{}, fmt.Errorf("%s is not in ECR", image)
	}
	c.region = host[1]
	var answer struct {
		AuthorizationData [1]struct{ AuthorizationToken []byte }
	}
	if err := c.callECR(ctx, "GetAuthorizationToken", "{}", &answer); err != nil {
		return platform.Login{}, err
	}
	user, password, _ := strings.Cut(string(answer.AuthorizationData[0].AuthorizationToken), ":")
	// A token is good for twelve hours.
	return platform.Login{Username: user, Password: password, Lifetime: 6 * time.Hour}, nil
}

// HasImage reports whether a repository of the operator's account and region holds the image with a digest.
func (o *Operator) HasImage(ctx context.Context, repository, digest string) (bool, error) {
	var answer struct{ Images []struct{} }
	err := o.callECR(ctx, "BatchGetImage", fmt.Sprintf(`{"repositoryName": %q, "imageIds": [{"imageDigest": %q}]}`, repository, digest), &answer)
	return len(answer.Images) > 0, err
}

func (c client) callECR(ctx context.Context, action, in string, out any) error {
	body, err := c.do(ctx, request{
		service: "ecr", method: http.MethodPost, url: c.address("api.ecr") + "/", body: strings.NewReader(in),
		header: http.Header{"Content-Type": {"application/x-amz-json-1.1"}, "X-Amz-Target": {"AmazonEC2ContainerRegistry_V20150921." + action}},
	})
	if err == nil {
		defer func() { _ = body.Close() }()
		err = json.NewDecoder(body).Decode(out)
	}
	if err != nil {
		return fmt.Errorf("ecr:%s: %w", action, err)
	}
	return nil
}
