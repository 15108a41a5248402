package core

import (
	"github.com/slipway/slipway/components/oci/sdk"
	"github.com/slipway/slipway/internal/bind"
)

// GetShapes lists the shapes that a compartment may use.
var GetShapes = bind.NewFunction[GetShapesResult, GetShapesArgs](sdk.Plugin, "oci:Core/getShapes:getShapes")

// GetShapesArgs are the arguments of GetShapes.
type GetShapesArgs struct {
	CompartmentId      string  `pulumi:"compartmentId"`
	AvailabilityDomain *string `pulumi:"availabilityDomain"`
}

// GetShapesResult is the answer of GetShapes.
type GetShapesResult struct {
	Shapes []GetShapesShape `pulumi:"shapes"`
}

// GetShapesShape is a shape.
type GetShapesShape struct {
	Name                 string                       `pulumi:"name"`
	ProcessorDescription string                       `pulumi:"processorDescription"`
	IsFlexible           bool                         `pulumi:"isFlexible"`
	Gpus                 int                          `pulumi:"gpus"`
	LocalDisks           int                          `pulumi:"localDisks"`
	OcpuOptions          []GetShapesShapeOcpuOption   `pulumi:"ocpuOptions"`
	MemoryOptions        []GetShapesShapeMemoryOption `pulumi:"memoryOptions"`
}

// GetShapesShapeOcpuOption bounds a flexible shape's OCPUs.
type GetShapesShapeOcpuOption struct {
	Min float64 `pulumi:"min"`
	Max float64 `pulumi:"max"`
}

// GetShapesShapeMemoryOption bounds a flexible shape's memory.
type GetShapesShapeMemoryOption struct {
	MinInGbs        float64 `pulumi:"minInGbs"`
	MaxInGbs        float64 `pulumi:"maxInGbs"`
	MinPerOcpuInGbs float64 `pulumi:"minPerOcpuInGbs"`
	MaxPerOcpuInGbs float64 `pulumi:"maxPerOcpuInGbs"`
}

// GetImages lists images.
var GetImages = bind.NewFunction[GetImagesResult, GetImagesArgs](sdk.Plugin, "oci:Core/getImages:getImages")

// GetImagesArgs are the arguments of GetImages.
type GetImagesArgs struct {
	CompartmentId          string  `pulumi:"compartmentId"`
	DisplayName            *string `pulumi:"displayName"`
	OperatingSystem        *string `pulumi:"operatingSystem"`
	OperatingSystemVersion *string `pulumi:"operatingSystemVersion"`
	Shape                  *string `pulumi:"shape"`
	State                  *string `pulumi:"state"`
	SortBy                 *string `pulumi:"sortBy"`
	SortOrder              *string `pulumi:"sortOrder"`
}

// GetImagesResult is the answer of GetImages.
type GetImagesResult struct {
	Images []GetImagesImage `pulumi:"images"`
}

// GetImagesImage is an image.
type GetImagesImage struct {
	Id              string `pulumi:"id"`
	OperatingSystem string `pulumi:"operatingSystem"`
}

// LookupImage describes an image.
var LookupImage = bind.NewFunction[LookupImageResult, LookupImageArgs](sdk.Plugin, "oci:Core/getImage:getImage")

// LookupImageArgs are the arguments of LookupImage.
type LookupImageArgs struct {
	ImageId string `pulumi:"imageId"`
}

// LookupImageResult is the answer of LookupImage.
type LookupImageResult struct {
	OperatingSystem string `pulumi:"operatingSystem"`
}

// GetServices lists what a service gateway can lead to.
var GetServices = bind.NewFunction[GetServicesResult, GetServicesArgs](sdk.Plugin, "oci:Core/getServices:getServices")

// GetServicesArgs are the arguments of GetServices.
type GetServicesArgs struct{}

// GetServicesResult is the answer of GetServices.
type GetServicesResult struct {
	Services []GetServicesService `pulumi:"services"`
}

// GetServicesService is one or all of Oracle's services in the region.
type GetServicesService struct {
	Id        string `pulumi:"id"`
	CidrBlock string `pulumi:"cidrBlock"`
}

// LookupVcn describes a VCN.
var LookupVcn = bind.NewFunction[LookupVcnResult, LookupVcnArgs](sdk.Plugin, "oci:Core/getVcn:getVcn")

// LookupVcnArgs are the arguments of LookupVcn.
type LookupVcnArgs struct {
	VcnId string `pulumi:"vcnId"`
}

// LookupVcnResult is the answer of LookupVcn.
type LookupVcnResult struct {
	CompartmentId string   `pulumi:"compartmentId"`
	CidrBlocks    []string `pulumi:"cidrBlocks"`
}

// LookupSubnet describes a subnet.
var LookupSubnet = bind.NewFunction[LookupSubnetResult, LookupSubnetArgs](sdk.Plugin, "oci:Core/getSubnet:getSubnet")

// LookupSubnetArgs are the arguments of LookupSubnet.
type LookupSubnetArgs struct {
	SubnetId string `pulumi:"subnetId"`
}

// LookupSubnetResult is the answer of LookupSubnet.
type LookupSubnetResult struct {
	CompartmentId          string `pulumi:"compartmentId"`
	VcnId                  string `pulumi:"vcnId"`
	AvailabilityDomain     string `pulumi:"availabilityDomain"`
	CidrBlock              string `pulumi:"cidrBlock"`
	ProhibitPublicIpOnVnic bool   `pulumi:"prohibitPublicIpOnVnic"`
}

// GetPrivateIps finds private addresses.
var GetPrivateIps = bind.NewFunction[GetPrivateIpsResult, GetPrivateIpsArgs](sdk.Plugin, "oci:Core/getPrivateIps:getPrivateIps")

// GetPrivateIpsArgs are the arguments of GetPrivateIps.
type GetPrivateIpsArgs struct {
	SubnetId  *string `pulumi:"subnetId"`
	IpAddress *string `pulumi:"ipAddress"`
}

// GetPrivateIpsResult is the answer of GetPrivateIps.
type GetPrivateIpsResult struct {
	PrivateIps []GetPrivateIpsPrivateIp `pulumi:"privateIps"`
}

// GetPrivateIpsPrivateIp is a private address.
type GetPrivateIpsPrivateIp struct {
	Id string `pulumi:"id"`
}
