package openshift

import (
	"fmt"
	"strings"

	"golang.org/x/mod/semver"
)

// installConfig is the part of the installer's install-config.yaml that Slipway writes.
type installConfig struct {
	APIVersion string `json:"apiVersion"`
	BaseDomain string `json:"baseDomain"`
	Metadata   struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Publish         string        `json:"publish"`
	CredentialsMode string        `json:"credentialsMode"`
	ControlPlane    machinePool   `json:"controlPlane"`
	Compute         []machinePool `json:"compute"`
	Networking      struct {
		NetworkType    string    `json:"networkType"`
		MachineNetwork []network `json:"machineNetwork"`
		ClusterNetwork []network `json:"clusterNetwork"`
		ServiceNetwork []string  `json:"serviceNetwork"`
	} `json:"networking"`
	Platform struct {
		AWS struct {
			Region string `json:"region"`
			VPC    struct {
				Subnets []subnet `json:"subnets"`
			} `json:"vpc,omitzero"`
			UserTags               map[string]string `json:"userTags,omitempty"`
			PropagateUserTags      bool              `json:"propagateUserTags,omitempty"`
			DefaultMachinePlatform machinePlatform   `json:"defaultMachinePlatform"`
		} `json:"aws"`
	} `json:"platform"`
	Proxy struct {
		HTTPProxy  string `json:"httpProxy"`
		HTTPSProxy string `json:"httpsProxy"`
		NoProxy    string `json:"noProxy,omitempty"`
	} `json:"proxy,omitzero"`
	AdditionalTrustBundle       string        `json:"additionalTrustBundle,omitempty"`
	AdditionalTrustBundlePolicy string        `json:"additionalTrustBundlePolicy,omitempty"`
	ImageDigestSources          []imageSource `json:"imageDigestSources,omitempty"`
	PullSecret                  string        `json:"pullSecret"`
	SSHKey                      string        `json:"sshKey,omitempty"`
}

type machinePool struct {
	Name         string `json:"name"`
	Replicas     int    `json:"replicas"`
	Architecture string `json:"architecture"`
	Platform     struct {
		AWS machinePlatform `json:"aws,omitzero"`
	} `json:"platform"`
}

type machinePlatform struct {
	Type       string   `json:"type,omitempty"`
	Zones      []string `json:"zones,omitempty"`
	AMIID      string   `json:"amiID,omitempty"`
	RootVolume struct {
		KMSKeyARN string `json:"kmsKeyARN"`
	} `json:"rootVolume,omitzero"`
}

type network struct {
	CIDR       string `json:"cidr"`
	HostPrefix int    `json:"hostPrefix,omitempty"`
}

type subnet struct {
	ID    string       `json:"id"`
	Roles []subnetRole `json:"roles"`
}

type subnetRole struct {
	Type string `json:"type"`
}

type imageSource struct {
	Source  string   `json:"source"`
	Mirrors []string `json:"mirrors"`
}

func (in Install) publish() string {
	if in.Public {
		return "External"
	}
	return "Internal"
}

func (in Install) config(r release) installConfig {
	// With Passthrough the operators use the keys that the installer ran with, and never call IAM.
	c := installConfig{
		APIVersion: "v1", BaseDomain: in.BaseDomain, Publish: in.publish(), CredentialsMode: "Passthrough",
		ControlPlane: machinePool{Name: "master", Replicas: 3, Architecture: in.Architecture},
		// The installer's own machines are not made, but it takes the cluster's topology from their number.
		Compute:    []machinePool{{Name: "worker", Replicas: in.Workers, Architecture: in.Architecture}},
		PullSecret: in.PullSecret, SSHKey: strings.TrimSpace(in.SSHKey),
	}
	c.Metadata.Name, c.ControlPlane.Platform.AWS.Type = in.Name, in.Masters.Type
	n := &c.Networking
	n.NetworkType, n.MachineNetwork, n.ClusterNetwork, n.ServiceNetwork = "OVNKubernetes", []network{{CIDR: in.Machines}}, []network{{in.Pods, 24}}, []string{in.Services}

	p := &c.Platform.AWS
	p.Region, p.VPC.Subnets, p.UserTags, p.PropagateUserTags = in.Region, in.subnets(), in.Tags, len(in.Tags) > 0
	p.DefaultMachinePlatform = machinePlatform{Zones: in.Zones, AMIID: in.OwnImage}
	p.DefaultMachinePlatform.RootVolume.KMSKeyARN = in.Masters.KMSKey
	if in.Proxy != "" {
		c.Proxy.HTTPProxy, c.Proxy.HTTPSProxy, c.Proxy.NoProxy = in.Proxy, in.Proxy, strings.Join(in.NoProxy, ",")
	}
	if in.TrustBundle != "" {
		c.AdditionalTrustBundle, c.AdditionalTrustBundlePolicy = in.TrustBundle+"\n", "Always"
	}
	if len(in.Mirrors) > 0 {
		repository, _, _ := strings.Cut(r.image, "@")
		content := fmt.Sprintf("quay.io/openshift-release-dev/ocp-%s.0-art-dev", semver.Major("v"+r.version))
		if in.Distribution == "okd" {
			content = "quay.io/okd/scos-content"
		}
		c.ImageDigestSources = []imageSource{{repository, in.Mirrors}, {content, in.Mirrors}}
	}
	return c
}

// subnets gives each a role, or the installer would refuse a VPC that has other subnets.
// It wants the bootstrap machine's to be public in a public cluster, though Slipway's machine is not.
func (in Install) subnets() (all []subnet) {
	inner := []subnetRole{{"ClusterNode"}, {"ControlPlaneInternalLB"}}
	outer := []subnetRole{{"BootstrapNode"}, {"IngressControllerLB"}}
	if in.Public {
		for _, id := range in.PublicSubnets {
			all = append(all, subnet{id, append(outer, subnetRole{"ControlPlaneExternalLB"})})
		}
	} else {
		inner = append(inner, outer...)
	}
	for _, id := range in.Subnets {
		all = append(all, subnet{id, inner})
	}
	return all
}
