package aws

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"

	"github.com/slipway/slipway/internal/store"
)

// Credentials are the settings of Pulumi's AWS provider that say who it acts as, under their names there.
// What they leave open comes from the environment, as it does for that provider.
type Credentials struct {
	Profile          string   `json:"profile,omitempty"`
	AccessKey        string   `json:"accessKey,omitempty"`
	SecretKey        string   `json:"secretKey,omitempty"`
	Token            string   `json:"token,omitempty"`
	ConfigFiles      []string `json:"sharedConfigFiles,omitempty"`
	CredentialsFiles []string `json:"sharedCredentialsFiles,omitempty"`
	WebIdentity      Role     `json:"assumeRoleWithWebIdentity,omitzero"`
	AssumeRole       Role     `json:"assumeRole,omitzero"`
}

// Role is a role to assume.
type Role struct {
	ARN            string            `json:"roleArn,omitempty"`
	SessionName    string            `json:"sessionName,omitempty"`
	ExternalID     string            `json:"externalId,omitempty"`
	SourceIdentity string            `json:"sourceIdentity,omitempty"`
	Tags           map[string]string `json:"tags,omitempty"`
	Token          string            `json:"webIdentityToken,omitempty"`
	TokenFile      string            `json:"webIdentityTokenFile,omitempty"`
}

// GetIdentityToken implements stscreds.IdentityTokenRetriever.
func (r Role) GetIdentityToken() ([]byte, error) {
	if r.Token != "" {
		return []byte(r.Token), nil
	}
	return stscreds.IdentityTokenFile(r.TokenFile).GetIdentityToken()
}

func (r Role) options(o *stscreds.AssumeRoleOptions) {
	o.RoleSessionName = cmp.Or(r.SessionName, "slipway")
	if r.ExternalID != "" {
		o.ExternalID = &r.ExternalID
	}
	if r.SourceIdentity != "" {
		o.SourceIdentity = &r.SourceIdentity
	}
	for _, key := range slices.Sorted(maps.Keys(r.Tags)) {
		o.Tags = append(o.Tags, types.Tag{Key: &key, Value: new(r.Tags[key])})
	}
}

func renewEarly(o *sdk.CredentialsCacheOptions) { o.ExpiryWindow = 4 * time.Minute }

func (c Credentials) load(ctx context.Context, region string) (sdk.Config, error) {
	options := []func(*config.LoadOptions) error{
		config.WithRegion(region), config.WithSharedConfigProfile(c.Profile),
		config.WithSharedConfigFiles(expandHome(c.ConfigFiles)), config.WithSharedCredentialsFiles(expandHome(c.CredentialsFiles)),
	}
	if c.AccessKey != "" {
		options = append(options, config.WithCredentialsProvider(credentials.NewStaticCredentialsProvider(c.AccessKey, c.SecretKey, c.Token)))
	}
	loaded, err := config.LoadDefaultConfig(ctx, options...)
	if role := c.WebIdentity; role.ARN != "" {
		loaded.Credentials = sdk.NewCredentialsCache(stscreds.NewWebIdentityRoleProvider(sts.NewFromConfig(loaded), role.ARN, role,
			func(o *stscreds.WebIdentityRoleOptions) { o.RoleSessionName = role.SessionName }), renewEarly)
	}
	if role := c.AssumeRole; role.ARN != "" {
		loaded.Credentials = sdk.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(loaded), role.ARN, role.options), renewEarly)
	}
	return loaded, err
}

// expandHome reads "~/" as the provider does.
func expandHome(files []string) (expanded []string) {
	home, _ := os.UserHomeDir() // with no home, the file is simply not found
	for _, file := range files {
		if rest, ok := strings.CutPrefix(file, "~/"); ok {
			file = filepath.Join(home, rest)
		}
		expanded = append(expanded, file)
	}
	return expanded
}

// Operator is AWS as whoever runs Pulumi sees it. It is a platform.Operator.
type Operator struct {
	s3Store
}

// NewOperator connects to a store's account. settings is Credentials in JSON, or empty.
func NewOperator(ctx context.Context, storeURL *url.URL, settings string) (*Operator, error) {
	bucket, err := ParseBucket(storeURL)
	if err != nil {
		return nil, err
	}
	return bucket.Operator(ctx, settings)
}

// Operator connects to the account of a bucket, which need not exist. settings is Credentials in JSON, or empty.
func (bucket Bucket) Operator(ctx context.Context, settings string) (*Operator, error) {
	var who Credentials
	if err := json.Unmarshal([]byte(cmp.Or(settings, "{}")), &who); err != nil {
		return nil, fmt.Errorf("the AWS provider's settings: %w", err)
	}
	loaded, err := who.load(ctx, bucket.Region)
	if err != nil {
		return nil, fmt.Errorf("no AWS credentials: %w", err)
	}
	c, err := newClient(bucket.Region, loaded)
	return &Operator{s3Store{c, bucket.Name}}, err
}

// Store implements platform.Operator.
func (o *Operator) Store() store.Store { return o.s3Store }

// Environment returns variables that make another program act as the operator.
func (o *Operator) Environment(ctx context.Context) ([]string, error) {
	keys, err := o.credentials.Retrieve(ctx)
	if err != nil {
		return nil, fmt.Errorf("no AWS credentials: %w", err)
	}
	return []string{
		"AWS_ACCESS_KEY_ID=" + keys.AccessKeyID, "AWS_SECRET_ACCESS_KEY=" + keys.SecretAccessKey, "AWS_SESSION_TOKEN=" + keys.SessionToken, "AWS_PROFILE=",
	}, nil
}

// Probe fails while EC2 does not know the operator's key or rights, as it may for some seconds after they are made.
func (o *Operator) Probe(ctx context.Context) error {
	return o.call(ctx, ec2API, "DescribeRegions", nil, nil)
}
