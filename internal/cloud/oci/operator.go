package oci

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/oracle/oci-go-sdk/v65/common"
	"github.com/oracle/oci-go-sdk/v65/common/auth"
	"golang.org/x/sync/errgroup"

	"github.com/slipway/slipway/internal/store"
)

// Credentials are the settings of Pulumi's OCI provider that say who it acts as, by their names there.
type Credentials map[string]string

// CredentialKeys holds the keys of Credentials, each with the name that it has in the environment.
var CredentialKeys = map[string]string{
	"auth": "auth", "configFileProfile": "config_file_profile", "tenancyOcid": "tenancy_ocid", "userOcid": "user_ocid", "fingerprint": "fingerprint",
	"privateKey": "private_key", "privateKeyPath": "private_key_path", "privateKeyPassword": "private_key_password",
}

// FromEnvironment returns a setting that the provider takes from there.
func FromEnvironment(name string) string {
	return cmp.Or(os.Getenv("TF_VAR_"+name), os.Getenv("OCI_"+strings.ToUpper(name)))
}

func (c Credentials) get(key string) string {
	return cmp.Or(c[key], FromEnvironment(CredentialKeys[key]))
}

// Check says whether the way to log in is one that Slipway can follow.
func (c Credentials) Check() error {
	switch method := c.get("auth"); strings.ToLower(method) {
	case "", "apikey", "securitytoken", "instanceprincipal", "resourceprincipal":
		return nil
	default:
		return fmt.Errorf("oci:auth is %s: use ApiKey, SecurityToken, InstancePrincipal or ResourcePrincipal", method)
	}
}

// load looks where the provider does, and in its order.
func (c Credentials) load(region string) (common.KeyProvider, error) {
	home, _ := os.UserHomeDir() // with no home, the files are simply not found
	file, profile, password := filepath.Join(home, ".oci", "config"), c.get("configFileProfile"), c.get("privateKeyPassword")
	switch strings.ToLower(c.get("auth")) {
	case "instanceprincipal":
		return auth.InstancePrincipalConfigurationProvider()
	case "resourceprincipal":
		return auth.ResourcePrincipalConfigurationProvider()
	case "securitytoken":
		return common.ConfigurationProviderForSessionTokenWithProfile(file, profile, password)
	}
	key := strings.ReplaceAll(c.get("privateKey"), `\n`, "\n")
	if path := c.get("privateKeyPath"); key == "" && path != "" {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			path = filepath.Join(home, rest)
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		key = string(text)
	}
	fromFile := common.DefaultConfigProvider()
	if profile != "" {
		fromFile = common.CustomProfileConfigProvider(file, profile)
	}
	return common.ComposingConfigurationProvider([]common.ConfigurationProvider{
		common.NewRawConfigurationProvider(c.get("tenancyOcid"), c.get("userOcid"), region, c.get("fingerprint"), key, &password), fromFile,
	})
}

// Operator is OCI as whoever runs Pulumi sees it. It is a platform.Operator.
type Operator struct{ objects }

// NewOperator connects to a store's tenancy. settings is Credentials in JSON, or empty.
func NewOperator(storeURL *url.URL, settings string) (*Operator, error) {
	bucket, err := ParseBucket(storeURL)
	if err != nil {
		return nil, err
	}
	var who Credentials
	if err := json.Unmarshal([]byte(cmp.Or(settings, "{}")), &who); err != nil {
		return nil, fmt.Errorf("the OCI provider's settings: %w", err)
	}
	keys, err := who.load(bucket.Region)
	if err != nil {
		return nil, fmt.Errorf("no OCI credentials: %w", err)
	}
	return &Operator{objects{client{bucket, newHTTPClient(), func(bool) (common.KeyProvider, error) { return keys, nil }}}}, nil
}

// Store implements platform.Operator.
func (o *Operator) Store() store.Store { return o.objects }

// Empty deletes every object of the store, since OCI deletes only a bucket that has none.
func (o *Operator) Empty(ctx context.Context) error {
	all, err := o.List(ctx, "")
	if refusalOf(err).Code == "BucketNotFound" {
		return nil
	}
	var deletions errgroup.Group
	deletions.SetLimit(32)
	for _, object := range all {
		deletions.Go(func() error { return o.Delete(ctx, object.Key) })
	}
	return cmp.Or(err, deletions.Wait())
}
