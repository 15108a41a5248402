// Package openshift is what the provider does for OpenShift and OKD: it runs the user's installer, has a
// bootstrap machine for as long as that takes, and configures the cluster through its API.
package openshift

import (
	"time"

	core "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/cloud/aws"
	"github.com/slipway/slipway/internal/spec"
)

// Tokens of the provider's resources, in the order in which they are made.
const (
	InstallToken       = "slipway:openshift:Install"
	SweepToken         = "slipway:openshift:Sweep"
	BootstrapToken     = "slipway:openshift:Bootstrap"
	ConfigurationToken = "slipway:openshift:Configuration"
	ReadyToken         = "slipway:openshift:Ready"
)

// Install is one run of the installer, which no update repeats. Its outputs are a Set.
type Install struct {
	// Fixed holds, by config key, what cannot change afterwards.
	Fixed map[string]spec.Fixed `json:"fixed"`

	Distribution string `json:"distribution"`
	Name         string `json:"name"`
	BaseDomain   string `json:"baseDomain"`
	Public       bool   `json:"public"`
	Region       string `json:"region"`
	// CopyFrom is the region whose image serves if the release has none in Region. It may be empty.
	CopyFrom string `json:"copyFrom"`
	// OwnImage is the user's, if any.
	OwnImage     string            `json:"ownImage"`
	Architecture string            `json:"architecture"`
	Zones        []string          `json:"zones"`
	Masters      aws.Hardware      `json:"masters"`
	Workers      int               `json:"workers"`
	Tags         map[string]string `json:"tags"`
	// Machines, Pods and Services are address ranges.
	Machines string `json:"machines"`
	Pods     string `json:"pods"`
	Services string `json:"services"`
	// Subnets and PublicSubnets are those of an existing VPC.
	Subnets       []string `json:"subnets"`
	PublicSubnets []string `json:"publicSubnets"`
	IngressFrom   []string `json:"ingressFrom"`
	SSHKey        string   `json:"sshKey"`
	PullSecret    string   `json:"pullSecret"`
	// Mirrors are repositories that hold the release. With ECR there is one, which Slipway has made.
	Mirrors []string `json:"mirrors"`
	ECR     bool     `json:"ecr"`
	Egress
	Keys Keys `json:"keys"`
}

// Egress is how machines get out. Every field is optional.
type Egress struct {
	Proxy       string   `json:"proxy"`
	NoProxy     []string `json:"noProxy"`
	TrustBundle string   `json:"trustBundle"`
}

// Keys are those of the IAM user that the cluster's operators act as.
type Keys struct {
	ID     string `json:"accessKey"`
	Secret string `json:"secretKey"`
}

// Set is what the installer made.
type Set struct {
	InfraID   string    `json:"infraId"`
	Generated time.Time `json:"generated"`
	// Release is the release's image, by digest.
	Release     string `json:"release"`
	Image       string `json:"image"`
	ImageRegion string `json:"imageRegion"`

	Metadata   string `json:"metadata"`
	Bootstrap  string `json:"bootstrap"`
	Master     string `json:"master"`
	Kubeconfig string `json:"kubeconfig"`
	Password   string `json:"password"`
}

// SecretOutputs are the fields of a Set that hold the installer's files.
var SecretOutputs = []string{"metadata", "bootstrap", "master", "kubeconfig", "password"}

// Sweep deletes, when it is deleted, what the cluster made for itself and what is left of its bootstrap.
type Sweep struct {
	// ID is the value of Slipway's own tag.
	ID       string `json:"clusterId"`
	Region   string `json:"region"`
	InfraID  string `json:"infraId"`
	Metadata string `json:"metadata"`
}

// Bootstrap has the bootstrap machine from when the masters exist until they need it no longer.
type Bootstrap struct {
	Region     string    `json:"region"`
	InfraID    string    `json:"infraId"`
	Generated  time.Time `json:"generated"`
	Ignition   string    `json:"ignition"`
	Kubeconfig string    `json:"kubeconfig"`
	Release    string    `json:"release"`
	// Repository is the one in ECR that must hold the release, if any.
	Repository string `json:"repository"`
	Egress
	Machine aws.Temporary `json:"machine"`
}

// Configuration is what the stack file says about the running cluster. Its output is "router", the host name of the routers' balancer.
type Configuration struct {
	Kubeconfig  string   `json:"kubeconfig"`
	Keys        Keys     `json:"keys"`
	IngressFrom []string `json:"ingressFrom"`
	Airgapped   bool     `json:"airgapped"`

	// What all workers have in common. Subnets has one for each of Zones.
	InfraID string            `json:"infraId"`
	Region  string            `json:"region"`
	Image   string            `json:"image"`
	Profile string            `json:"profile"`
	Groups  []string          `json:"groups"`
	Zones   []string          `json:"zones"`
	Subnets []string          `json:"subnets"`
	Tags    map[string]string `json:"tags"`
	Pools   map[string]Pool   `json:"pools"`
}

// InfraRole is the label of the nodes that the routers, the registry and monitoring run on.
const InfraRole = "node-role.kubernetes.io/infra"

// Pool is workers that the cluster's Machine API makes.
type Pool struct {
	aws.Hardware
	Count  int               `json:"count"`
	Spot   bool              `json:"spot"`
	Labels map[string]string `json:"labels"`
	Taints []core.Taint      `json:"taints"`
}

// Ready follows everything, waits for the install, and refuses deletion while Protect is set.
// Its output is "kubeconfig", which by then trusts the routers too.
type Ready struct {
	Kubeconfig string `json:"kubeconfig"`
	Password   string `json:"password"`
	Protect    bool   `json:"protect"`
}
