// Package identity binds Identity and Access Management. Its resources can be written only in the home region.
package identity

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/slipway/slipway/components/oci/sdk"
	"github.com/slipway/slipway/internal/bind"
)

// TagNamespace is a set of defined tags.
type TagNamespace struct {
	pulumi.CustomResourceState
	Name pulumi.StringOutput `pulumi:"name"`
}

// NewTagNamespace registers a TagNamespace.
var NewTagNamespace = bind.NewResource[TagNamespace, TagNamespaceArgs](sdk.Plugin, "oci:Identity/tagNamespace:TagNamespace")

// TagNamespaceArgs are the inputs of a TagNamespace.
type TagNamespaceArgs struct {
	CompartmentId pulumi.StringInput    `pulumi:"compartmentId"`
	Name          pulumi.StringPtrInput `pulumi:"name"`
	Description   pulumi.StringInput    `pulumi:"description"`
	FreeformTags  pulumi.StringMapInput `pulumi:"freeformTags"`
}

// Tag is the key of a defined tag.
type Tag struct {
	pulumi.CustomResourceState
	Name pulumi.StringOutput `pulumi:"name"`
}

// NewTag registers a Tag.
var NewTag = bind.NewResource[Tag, TagArgs](sdk.Plugin, "oci:Identity/tag:Tag")

// TagArgs are the inputs of a Tag.
type TagArgs struct {
	TagNamespaceId pulumi.StringInput    `pulumi:"tagNamespaceId"`
	Name           pulumi.StringPtrInput `pulumi:"name"`
	Description    pulumi.StringInput    `pulumi:"description"`
}

// DynamicGroup is the instances that match a rule.
type DynamicGroup struct{ pulumi.CustomResourceState }

// NewDynamicGroup registers a DynamicGroup.
var NewDynamicGroup = bind.NewResource[DynamicGroup, DynamicGroupArgs](sdk.Plugin, "oci:Identity/dynamicGroup:DynamicGroup")

// DynamicGroupArgs are the inputs of a DynamicGroup.
type DynamicGroupArgs struct {
	CompartmentId pulumi.StringInput    `pulumi:"compartmentId"`
	Name          pulumi.StringPtrInput `pulumi:"name"`
	Description   pulumi.StringInput    `pulumi:"description"`
	FreeformTags  pulumi.StringMapInput `pulumi:"freeformTags"`
	MatchingRule  pulumi.StringInput    `pulumi:"matchingRule"`
}

// Policy is a list of rights.
type Policy struct{ pulumi.CustomResourceState }

// NewPolicy registers a Policy.
var NewPolicy = bind.NewResource[Policy, PolicyArgs](sdk.Plugin, "oci:Identity/policy:Policy")

// PolicyArgs are the inputs of a Policy.
type PolicyArgs struct {
	CompartmentId pulumi.StringInput      `pulumi:"compartmentId"`
	Name          pulumi.StringPtrInput   `pulumi:"name"`
	Description   pulumi.StringInput      `pulumi:"description"`
	FreeformTags  pulumi.StringMapInput   `pulumi:"freeformTags"`
	Statements    pulumi.StringArrayInput `pulumi:"statements"`
}

// GetAvailabilityDomains lists the region's availability domains.
var GetAvailabilityDomains = bind.NewFunction[GetAvailabilityDomainsResult, GetAvailabilityDomainsArgs](sdk.Plugin, "oci:Identity/getAvailabilityDomains:getAvailabilityDomains")

// GetAvailabilityDomainsArgs are the arguments of GetAvailabilityDomains.
type GetAvailabilityDomainsArgs struct {
	CompartmentId string `pulumi:"compartmentId"`
}

// GetAvailabilityDomainsResult is the answer of GetAvailabilityDomains.
type GetAvailabilityDomainsResult struct {
	AvailabilityDomains []GetAvailabilityDomainsAvailabilityDomain `pulumi:"availabilityDomains"`
}

// GetAvailabilityDomainsAvailabilityDomain is one, whose name starts with the tenancy's own prefix.
type GetAvailabilityDomainsAvailabilityDomain struct {
	Name string `pulumi:"name"`
}

// GetRegionSubscriptions lists a tenancy's regions.
var GetRegionSubscriptions = bind.NewFunction[GetRegionSubscriptionsResult, GetRegionSubscriptionsArgs](sdk.Plugin, "oci:Identity/getRegionSubscriptions:getRegionSubscriptions")

// GetRegionSubscriptionsArgs are the arguments of GetRegionSubscriptions.
type GetRegionSubscriptionsArgs struct {
	TenancyId string `pulumi:"tenancyId"`
}

// GetRegionSubscriptionsResult is the answer of GetRegionSubscriptions.
type GetRegionSubscriptionsResult struct {
	RegionSubscriptions []GetRegionSubscriptionsRegionSubscription `pulumi:"regionSubscriptions"`
}

// GetRegionSubscriptionsRegionSubscription is one of them.
type GetRegionSubscriptionsRegionSubscription struct {
	RegionName   string `pulumi:"regionName"`
	IsHomeRegion bool   `pulumi:"isHomeRegion"`
}
