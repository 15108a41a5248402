package aws

import (
	"context"
	"crypto/x509"
	"net/http"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"

	"github.com/slipway/slipway/internal/resource"
	"github.com/slipway/slipway/internal/store"
)

// Compatible returns the store in a bucket of any service that speaks S3, with the bucket's name in the path.
// It takes nothing from AWS's settings or its instance metadata.
func Compatible(b resource.Bucket) store.Store {
	return s3Store{bucket: b.Name, client: client{
		region: b.Region, endpoint: strings.TrimSuffix(b.Endpoint, "/"), retryer: retry.NewStandard(),
		credentials: sdk.CredentialsProviderFunc(func(context.Context) (sdk.Credentials, error) {
			return sdk.Credentials{AccessKeyID: b.AccessKey, SecretAccessKey: b.SecretKey}, nil
		}),
		http: awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
			if t.ResponseHeaderTimeout = time.Minute; b.CA != "" {
				t.TLSClientConfig.RootCAs = x509.NewCertPool()
				t.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(b.CA))
			}
		}),
	}}
}
