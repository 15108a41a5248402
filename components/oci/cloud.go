// Package oci is the cloud of Oracle Cloud Infrastructure, in any realm.
package oci

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components"
	ocicloud "github.com/slipway/slipway/internal/cloud/oci"
)

// Cloud implements components.Cloud. Make one with New.
type Cloud struct {
	own         *Settings
	region      string
	credentials ocicloud.Credentials

	// What Plan finds and decides.
	settings   *components.Settings
	bucket     ocicloud.Bucket
	homeRegion string
	// domains holds the tenancy's own name for each zone.
	domains map[string]string
	shapes  map[string]*shape
	images  map[imageQuery]string
	groups  map[components.Group]*group
	subnets map[use]*subnet
	// networkCompartments are those of the user's network, where they are not the cluster's.
	networkCompartments []string

	// What has been made.
	storeURL       pulumi.StringOutput
	home           pulumi.ProviderResource
	groupTag       pulumi.Resource
	expiryRight    pulumi.Resource
	vcnID          pulumi.StringInput
	config         pulumi.StringOutput
	resolveConfig  func(pulumi.Output)
	bastionAddress pulumi.StringOutput
	firewalls      map[components.FirewallGroup]pulumi.StringInput
	// firstAPIServer is its address, and etcdMembers stand behind etcd's balancer.
	firstAPIServer pulumi.StringOutput
	etcdMembers    []components.Placement
}

// New returns the cloud that the stack's default OCI provider is configured for. own may be nil.
func New(ctx *pulumi.Context, own *Settings) *Cloud {
	c := &Cloud{
		own: cmp.Or(own, &Settings{}), credentials: ocicloud.Credentials{},
		domains: map[string]string{}, shapes: map[string]*shape{}, images: map[imageQuery]string{}, groups: map[components.Group]*group{},
		subnets: map[use]*subnet{}, firewalls: map[components.FirewallGroup]pulumi.StringInput{},
	}
	for key := range ocicloud.CredentialKeys {
		if value, ok := ctx.GetConfig("oci:" + key); ok {
			c.credentials[key] = value
		}
	}
	region, _ := ctx.GetConfig("oci:region")
	c.region = ocicloud.Region(cmp.Or(region, ocicloud.FromEnvironment("region")))
	return c
}

// Traits implements components.Cloud.
func (c *Cloud) Traits() components.Traits {
	credentials, _ := json.Marshal(c.credentials) // plain data always marshals
	traits := components.Traits{
		Name: "oci", Features: []string{"oci", "ssh", "tags", "zones", "public", "ranges", "disks", "flexible", "scaling"},
		Credentials: string(credentials),
	}
	if c.settings == nil {
		return traits
	}
	if *c.own.APIBalancer {
		traits.BalancerDelay = (healthCheckSeconds*(healthCheckRetries+1) + 5) * time.Second
	}
	const routes = "every machine would lose its routes at once"
	network, vcn := c.settings.Network, components.Fixed{Value: "not set", Why: "machines cannot move between networks"}
	if own := c.own.VCN; own != nil {
		vcn.Value = fmt.Sprint(own.ID, " with subnet ", own.Subnet, " and fixedSubnet ", own.FixedSubnet)
	}
	traits.Fixed = map[string]components.Fixed{
		"oci:region":             {Value: c.region, Why: "machines and their data cannot move between regions"},
		"oci.compartmentId":      {Value: c.own.CompartmentID, Why: "the store and every machine's rights are bound to it"},
		"oci.vcn":                vcn,
		"network.airgapped":      {Value: fmt.Sprint(network.Airgapped), Why: routes},
		"network.publicMachines": {Value: fmt.Sprint(network.PublicMachines), Why: routes},
	}
	traits.Growing = map[string]int{"etcd.volumeGiB": c.settings.Etcd.VolumeGiB}
	for _, g := range c.groups {
		g.addFacts(&traits)
	}
	return traits
}

// compartment returns the one that everything but IAM is made in.
func (c *Cloud) compartment() pulumi.String { return pulumi.String(c.own.CompartmentID) }

// displayName returns that of a resource.
func (c *Cloud) displayName(label string) pulumi.String {
	return pulumi.String(c.settings.Name + "-" + label)
}
