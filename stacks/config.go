// Package stacks reads a stack's config, picks its cloud and wires the components together.
package stacks

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/aws"
	"github.com/slipway/slipway/components/local"
	"github.com/slipway/slipway/components/oci"
	"github.com/slipway/slipway/components/ssh"
	"github.com/slipway/slipway/components/xen"
	"github.com/slipway/slipway/internal/settings"
)

// Config is everything under "slipway:" in a stack file.
type Config struct {
	Cloud string `json:"cloud" enum:"aws,local,oci,ssh,xen" doc:"Where the cluster runs. Required."`
	DistributionSettings
	components.Settings
	CloudSettings
}

// CloudSettings holds each cloud's own keys. The other clouds refuse them.
type CloudSettings struct {
	AWS *aws.Settings `json:"aws" needs:"aws" doc:"What only AWS can be told."`
	OCI *oci.Settings `json:"oci" needs:"oci" doc:"What only Oracle Cloud can be told."`
	Xen *xen.Settings `json:"xen" needs:"xen" doc:"What only Xen Orchestra can be told."`
}

// clouds is the one place that picks a cloud by its name.
var clouds = map[string]func(*pulumi.Context, *Config) components.Cloud{
	"aws":   func(ctx *pulumi.Context, c *Config) components.Cloud { return aws.New(ctx, c.AWS) },
	"local": func(*pulumi.Context, *Config) components.Cloud { return &local.Cloud{} },
	"oci":   func(ctx *pulumi.Context, c *Config) components.Cloud { return oci.New(ctx, c.OCI) },
	"ssh":   func(*pulumi.Context, *Config) components.Cloud { return &ssh.Cloud{} },
	"xen":   func(_ *pulumi.Context, c *Config) components.Cloud { return xen.New(c.Xen) },
}

// read decodes the stack's config and picks its cloud. What is wrong with it so far goes to problems.
func read(ctx *pulumi.Context, problems *components.Problems) (*Config, components.Cloud, error) {
	// The SDK can look a key up but not list them, and unknown keys must be reported.
	values := map[string]string{}
	if text := os.Getenv(pulumi.EnvConfig); text != "" {
		if err := json.Unmarshal([]byte(text), &values); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", pulumi.EnvConfig, err)
		}
	}
	for key := range settings.SchemaOf[Config]().Properties["config"].Properties {
		if value, ok := ctx.GetConfig(key); ok {
			values[key] = value
		}
	}

	var config Config
	settings.Decode(values, &config, problems)
	newCloud, ok := clouds[strings.ToLower(config.Cloud)]
	if !ok {
		rule := "use one of " + strings.Join(slices.Sorted(maps.Keys(clouds)), ", ")
		if config.Cloud == "" {
			problems.Say("cloud", settings.Missing, "%s", rule)
		} else {
			problems.Add("cloud", config.Cloud, "%s", rule)
		}
		return nil, nil, problems.Err()
	}
	cloud := newCloud(ctx, &config)
	settings.Complete(&config.CloudSettings, settings.Cloud{Name: cloud.Traits().Name, Features: cloud.Traits().Features}, problems)
	return &config, cloud, nil
}
