package addons

import (
	"net/netip"

	"github.com/slipway/slipway/internal/settings"
)

// Values are a chart's. Those that Slipway sets may hold Pulumi outputs.
type Values = settings.Tree

// Settings switches add-ons on. Each is off unless its key is there.
type Settings struct {
	Ingress         *IngressSettings           `json:"ingress" doc:"Traefik, for Ingress and the Gateway API."`
	Storage         *StorageSettings           `json:"storage" doc:"The cloud's volumes, with a default StorageClass."`
	Dashboard       *DashboardSettings         `json:"dashboard" doc:"Headlamp. People log in with tokens of their own."`
	Metrics         *Overrides                 `json:"metrics" doc:"metrics-server, for kubectl top and pod autoscalers."`
	Autoscaler      *Overrides                 `json:"autoscaler" needs:"scaling" doc:"Resizes the pools that have min and max."`
	GPU             *Overrides                 `json:"gpu" doc:"NVIDIA's driver, runtime and device plugin, on every node that has a GPU."`
	NetworkPolicy   *struct{}                  `json:"networkPolicy" doc:"Enforces NetworkPolicy objects with flannel."`
	Cilium          *Overrides                 `json:"cilium" doc:"Changes to the chart that cni: cilium installs."`
	Charts          map[string]ChartSettings   `json:"charts" doc:"Your own Helm charts, by release name."`
	ServiceAccounts map[string]AccountSettings `json:"serviceAccounts" needs:"roles" doc:"IAM roles for service accounts, by <namespace>/<name>."`
}

// Overrides are the user's changes to one of Slipway's charts.
type Overrides struct {
	Chart  string `json:"chart" doc:"A chart to use instead of the pinned one: a path, the URL of an archive, or oci://...:<version>."`
	Values Values `json:"values" doc:"Merged over Slipway's values. Keys and values, or the text of a values file."`
}

// IngressSettings configures Traefik.
type IngressSettings struct {
	Overrides
	AllowFrom   []netip.Prefix       `json:"allowFrom" doc:"With no edge pool, the ranges that may connect. Default: all through a load balancer, else network.cidr."`
	LetsEncrypt *LetsEncryptSettings `json:"letsEncrypt" doc:"Certificates from Let's Encrypt, through cert-manager. Setting it accepts their terms."`
}

// LetsEncryptSettings configures cert-manager and its issuer.
type LetsEncryptSettings struct {
	Overrides
	Email   string `json:"email" doc:"The account's address. Required."`
	Staging bool   `json:"staging" doc:"Use the test service, whose certificates no browser trusts."`
}

// StorageSettings configures the cloud's volumes.
type StorageSettings struct {
	Overrides
	Reclaim  string `json:"reclaim" enum:"retain,delete" default:"retain" doc:"What becomes of a volume whose claim is deleted."`
	Replicas int    `json:"replicas" min:"1" max:"16" doc:"With LINSTOR, the copies of each volume. Default: 2, or 1 for a tier that one machine has."`
}

// DashboardSettings configures Headlamp.
type DashboardSettings struct {
	Overrides
	NodePort int `json:"nodePort" min:"30000" max:"32767" doc:"Serve it on this port of every node. Default: inside the cluster only."`
}

// ChartSettings is one of the user's own releases.
type ChartSettings struct {
	Chart      string   `json:"chart" doc:"A name in the repository, an oci:// reference, the URL of an archive, or a path that starts with ./ or /. Required."`
	Repository string   `json:"repository" doc:"The URL of a chart repository."`
	Username   string   `json:"username" doc:"For a repository that needs a login."`
	Password   string   `json:"password" secret:"true" doc:"For a repository that needs a login."`
	Version    string   `json:"version" doc:"The chart's version. Required with a repository or oci://."`
	Namespace  string   `json:"namespace" doc:"Made if it is missing, and never deleted. Default: the release's name."`
	Privileged bool     `json:"privileged" doc:"Exempt the namespace from Pod Security."`
	Values     Values   `json:"values" doc:"Keys and values, or the text of a values file."`
	After      []string `json:"after" doc:"Other charts that must be ready first. All follow Slipway's own add-ons."`
	Network    bool     `json:"podNetwork" doc:"With cni: none, marks the chart that is the pod network. It is installed before all else."`
	Minutes    int      `json:"timeoutMinutes" default:"10" min:"1" max:"240" doc:"How long it may take to become ready."`
}

// AccountSettings is what one service account may do in the cloud.
type AccountSettings struct {
	PolicyARNs []string `json:"policyArns" doc:"Managed policies to attach."`
	Policy     Values   `json:"policy" doc:"An IAM policy document, as keys and values or as JSON text."`
}
