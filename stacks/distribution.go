package stacks

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	"github.com/slipway/slipway/components/aws"
	"github.com/slipway/slipway/components/aws/openshift"
	"github.com/slipway/slipway/internal/settings"
)

// DistributionSettings says what the machines run.
type DistributionSettings struct {
	Distribution string              `json:"distribution" enum:"kubernetes,openshift,okd" default:"kubernetes" doc:"What the machines run. openshift and okd are for aws, and take only some of these keys."`
	OpenShift    *openshift.Settings `json:"openshift" doc:"What only OpenShift and OKD can be told."`
}

// foreign reports whether the distribution is one that brings its own installer.
func (d DistributionSettings) foreign() bool {
	return d.Distribution == "openshift" || d.Distribution == "okd"
}

// Run builds the stack, whatever its distribution, and returns its outputs by name.
func Run(ctx *pulumi.Context) (pulumi.Map, error) {
	var problems components.Problems
	config, cloud, err := read(ctx, &problems)
	if err != nil {
		return nil, err
	}
	if config.complete(&problems); config.foreign() {
		return runOpenShift(ctx, config, cloud, &problems)
	}
	plan, err := components.NewPlan(ctx, cloud, &config.Settings, &problems)
	if err != nil {
		return nil, err
	}
	stack, err := Build(ctx, plan)
	if err != nil {
		return nil, err
	}
	return stack.Outputs(), nil
}

// Load reads and checks the config of a stack that runs Slipway's own Kubernetes, and plans its cluster. The error lists every problem.
func Load(ctx *pulumi.Context) (*components.Plan, error) {
	var problems components.Problems
	config, cloud, err := read(ctx, &problems)
	if err != nil {
		return nil, err
	}
	if config.complete(&problems); config.foreign() {
		problems.Add("distribution", config.Distribution, "this program builds only kubernetes; stacks.Run builds any")
		return nil, problems.Err()
	}
	return components.NewPlan(ctx, cloud, &config.Settings, &problems)
}

func (d *DistributionSettings) complete(p *components.Problems) {
	if settings.Complete(d, settings.Cloud{}, p); d.OpenShift != nil && d.Distribution == "kubernetes" {
		p.Say("openshift", settings.Set, "it needs slipway:distribution to be openshift or okd")
	}
}

func runOpenShift(ctx *pulumi.Context, config *Config, cloud components.Cloud, p *components.Problems) (pulumi.Map, error) {
	onAWS, ok := cloud.(*aws.Cloud)
	if !ok {
		p.Add("distribution", config.Distribution, "cloud %s cannot run it; use aws", cloud.Traits().Name)
		return nil, p.Err()
	}
	settings.Only(config, openshift.Keys, p, "it does not apply to "+config.Distribution+"; remove it")
	plan, err := openshift.NewPlan(ctx, config.Distribution, onAWS, &config.Settings, config.OpenShift, p)
	if err != nil {
		return nil, err
	}
	outputs, err := openshift.Build(ctx, plan)
	if err == nil {
		outputs["summary"] = pulumi.String(summaryOf(config.Distribution, plan.Plan, plan.Flows()))
	}
	return outputs, err
}
